import re
from pathlib import Path


def test_every_property_takes_the_one_set_of_settings():
    texts = {file: file.read_text() for file in Path(__file__).parents[1].rglob("test_*.py")}
    counts = {
        name: (len(re.findall(r"(?m)^@given\(", text)), len(re.findall(r"(?m)^@seeded\(", text)))
        for name, text in texts.items()
    }
    assert sum(given for given, _ in counts.values()) > 10
    assert [name for name, (given, seeded) in counts.items() if given != seeded] == []
