import codecs

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from agentx_core.errors import AgentxError
from agentx_core.wiki.header import read_header
from agentx_core.wiki.reading import split_lines
from agentx_core.wiki.restriction import restriction_of
from agentx_core.wiki.writing import StoredPage
from tests.support.seeded import seeded

WORDS = st.text("abé請 :#\"'[]{},&*!|>%@-\\01", min_size=1, max_size=30).map(str.strip).filter(bool)
SCRAPS = st.sampled_from(
    [
        "---",
        "+++",
        "...",
        "",
        "a: b",
        "a: b: c",
        "- x",
        "  y: [",
        'q: "',
        "*z",
        "&z k: v",
        "k = 1",
        "\t",
        "? ",
        "\x07",
    ]
)
ENCODINGS = st.sampled_from(
    [
        (b"", "utf-8"),
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
    ]
)
ENDINGS = st.sampled_from(["\n", "\r\n", "\r"])
BY_HAND = st.lists(
    st.sampled_from(
        [
            "# Ask Mira.",
            "region: NO",
            "version:   1.10  ",
            "tags: [a,  'b']",
            "aliases:\n  - one\n  - two",
            "note: >\n  folded\u2028text",
            "  # An indented comment.",
            'related: ["請求書"]',
            "",
        ]
    ),
    unique=True,
    max_size=5,
).map(lambda entries: [line for entry in entries for line in entry.split("\n")])
BODY_LINES = st.sampled_from(["", " ", "Same.", "Hard break.  ", "---", "\tcode", "é\x0c請\u2028x", "a: b"])


def ended(data, lines):
    return "".join(line + data.draw(ENDINGS.filter(lambda end: end != "\r")) for line in lines)


@seeded(100)
@given(
    WORDS,
    st.lists(WORDS.filter(lambda word: "," not in word), unique=True),
    st.sampled_from([True, False, None]),
)
def test_whatever_yaml_writes_is_read_back(title, tags, flow):
    text = yaml.safe_dump({"title": title, "tags": tags}, default_flow_style=flow, allow_unicode=True)
    header = read_header(split_lines(f"---\n{text}---\n"), "plain")
    assert (header.text("title"), header.items("tags"), header.problem) == (title, tags, None)


@seeded(100)
@given(st.lists(WORDS.filter(lambda word: "\\" not in word and "," not in word), min_size=1, unique=True))
def test_whatever_agentx_writes_unescaped_is_read_back(titles):
    related = ", ".join(f'"{title}"' for title in titles)
    header = read_header(["---", f'title: "{titles[0]}"', f"related: [{related}]", "---"], "agentx")
    assert (header.text("title"), header.items("related")) == (titles[0], titles)


@seeded(100)
@given(
    st.lists(SCRAPS | WORDS, max_size=8),
    st.lists(SCRAPS | WORDS, max_size=8),
    st.sampled_from(["plain", "agentx"]),
)
def test_no_damage_around_it_makes_a_private_page_public(before, after, style):
    lines = [
        "---",
        "title: T",
        *(line for line in before if line not in ("---", "...")),
        "access: private",
        *after,
    ]
    header = read_header(lines, style)
    assert 0 <= header.end <= len(lines)
    assert restriction_of(header, lines).access == "private"


@seeded(100)
@given(BY_HAND, BY_HAND, ENCODINGS, ENDINGS, WORDS, st.lists(BODY_LINES, max_size=5))
def test_a_new_value_changes_its_own_line_and_no_other_byte(above, below, encoding, ending, title, body):
    def saved(date):
        lines = ["---", "title: T", *above, f"last_updated: {date}", *below, "---", *body]
        return encoding[0] + ending.join(lines).encode(encoding[1])

    page = StoredPage(saved("2026-01-01"))
    assert page.edited("a.md", {"title": "T"}, page.body) == page.data
    assert page.edited("a.md", {"last_updated": "2026-05-09"}) == saved("2026-05-09")
    renamed = StoredPage(page.edited("a.md", {"title": title}))
    assert (renamed.title, renamed.body) == (" ".join(title.split()), page.body)
    assert renamed.header.text("region") == ("NO" if "region: NO" in above + below else None)


@seeded(100)
@given(BY_HAND, ENCODINGS, st.lists(BODY_LINES, max_size=5), st.lists(BODY_LINES, max_size=5), st.data())
def test_a_one_line_fix_changes_no_other_byte_under_mixed_endings(header, encoding, above, below, data):
    before = ended(data, ["---", "title: T", *header, "---", *above])
    after = data.draw(st.just("") | st.just(ended(data, ["", *below])))

    def saved(port):
        return encoding[0] + f"{before}The port is {port}.{after}".encode(encoding[1])

    page = StoredPage(saved(7001))
    assert page.edited("a.md", {}, page.body.replace("7001", "7002")) == saved(7002)


@seeded(50)
@given(
    st.sampled_from(
        ["---\n{}\n\nText", "{}\n---\nText", "---\naccess: privat\n{}\n---\nText", "Text\n---\n{}\n---"]
    ),
    BY_HAND,
    ENCODINGS,
    ENDINGS,
)
def test_a_header_that_cannot_be_read_is_never_rewritten(layout, header, encoding, ending):
    text = layout.format("\n".join(["title: T", *header])).replace("\n", ending)
    with pytest.raises(AgentxError, match="not rewritten"):
        StoredPage(encoding[0] + text.encode(encoding[1])).edited("a.md", {"title": "New"}, "New text.")
