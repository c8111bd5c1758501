import re
from pathlib import Path

HERE = Path(__file__).parent


def test_each_kind_of_fault_names_tests_that_exist():
    rows = [line for line in (HERE / "README.md").read_text().splitlines() if line.startswith("| ")][1:]
    named = [re.findall(r"`([\w./]+)::(\w+)`", row) for row in rows]
    assert len(rows) >= 19 and all(named)
    assert [
        name
        for tests in named
        for file, name in tests
        if f"def {name}(" not in (HERE.parent / file).read_text()
    ] == []
