import tomllib
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentx_core.errors import AgentxError
from agentx_core.knowledge.blocks import load
from agentx_core.knowledge.entities import entity
from agentx_core.knowledge.rows import fact_id, parse_facts, render_facts
from tests.support.seeded import seeded

EXAMPLE = """[[fact]]
id = "k_6e25f59245"
kind = "location"
about = ["app:ledger", "host:db-02"]
text = "Ledger backups go to the cold bucket."
status = "approved"
source = "operator"
author = "ops@desk"
first_seen = "2026-10-01"
last_confirmed = "2026-10-08"
confirmations = 2
"""


def test_a_row_of_the_exchange_format_keeps_its_id_and_its_bytes():
    (fact,) = parse_facts(EXAMPLE, "a.toml")
    assert fact_id(fact.kind, reversed(fact.about), fact.text) == "k_6e25f59245"
    assert (render_facts([fact]), fact.line_start, fact.line_end) == (EXAMPLE, 1, 11)


def test_unknown_keys_of_every_type_are_written_back():
    text = (
        EXAMPLE
        + 'file = "x"\n"a b" = [1.5, true]\nuntil = 2027-01-01T10:00:00Z\n[fact.more]\nat = 07:30:00\n'
    )
    assert tomllib.loads(render_facts(parse_facts(text, "a.toml"))) == tomllib.loads(text)


def test_rows_as_people_type_them():
    text = (
        "[[ fact ]] # first\nabout = 'Host: web-01'\nkind = 'Rumour'\nfirst_seen = 2026-10-01\n"
        'text = """\nRows open with\n[[fact]]\n# and so on"""\n\n'
        "# The second.\n[[fact]]\nabout = ['b', 'a']\ntext = 'Two.'"
    )
    one, two = parse_facts(text, "a.toml")
    assert (one.about, one.kind, one.first_seen) == (("host:web-01",), "note", "2026-10-01")
    assert (one.text, one.line_end) == ("Rows open with [[fact]] # and so on", 8)
    assert (two.about, two.line_start, two.status) == (("topic:a", "topic:b"), 11, "approved")


@pytest.mark.parametrize(
    ("more", "said"),
    [
        ('[[fact]]\nabout = ["a"]\ntext = "open\n', "line 14: this is not valid TOML"),
        ('[[fact]]\ntext = "a"\ntext = "b"\n', "line 14: this is not valid TOML"),
        ('[[fact]]\nabout = ["a"]\n', 'line 12: this fact has no "text"'),
        ('[[fact]]\nabout = [1]\ntext = "a"\n', 'line 13: "about" should be a list'),
        ('[[fact]]\nabout = "a"\ntext = "a"\nstatus = "aproved"\n', 'line 15: "status" should be'),
        ('[[facts]]\nabout = ["a"]\ntext = "a"\n', "line 12: each fact must start with [[fact]]"),
    ],
)
def test_damage_is_named_by_file_and_line(more, said):
    with pytest.raises(AgentxError) as caught:
        parse_facts(EXAMPLE + more, "a.toml")
    assert f"a.toml, {said}" in str(caught.value)


@pytest.mark.parametrize(
    ("written", "stored"),
    [
        ("HOST: Web-01 ", "host:Web-01"),
        ("C:\\logs", "topic:C:\\logs"),
        ("file:C:\\logs", "file:C:\\logs"),
        ("https://example.org", "topic:https://example.org"),
        ("rack:b:2", "rack:b:2"),
    ],
)
def test_entities(written, stored):
    assert entity(written) == stored == entity(stored)


@seeded(150)
@given(
    st.lists(st.tuples(st.sampled_from("abc"), st.text('"\\/, []\n\r\x7f\u2028é01', max_size=6)), max_size=3)
)
def test_the_quick_reading_agrees_with_the_toml_parser(pairs):
    for quote in ('"', ""):
        text = "[[fact]]\n" + "".join(f"{key} = {quote}{value}{quote}\n" for key, value in pairs)
        ours = theirs = None
        with suppress(AgentxError):
            ours = load(text, "a.toml")
        with suppress(tomllib.TOMLDecodeError):
            theirs = tomllib.loads(text)
        assert ours == theirs
