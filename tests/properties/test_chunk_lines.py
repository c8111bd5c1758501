import codecs
import re

from hypothesis import given
from hypothesis import strategies as st

from agentx_core.wiki.folder import open_wiki
from agentx_core.wiki.markdown import blocks
from agentx_core.wiki.passages import MAX_LEAD_IN_CHARS, split_passages
from agentx_models.pages import Page, Viewer
from tests.support.seeded import seeded

PIECES = [
    "",
    " ",
    "# H",
    "### I",
    "#",
    "text " * 9,
    "- a",
    "    b",
    "> q",
    "```",
    "|a|b|",
    "|-|-|",
    "===",
    "<p>",
    "[r]: x",
]
# Python's `splitlines` breaks at all of these, and an editor only at the first three.
SEPARATORS = ["\n", "\r\n", "\r", "\x0b", "\x0c", "\x1c", "\x1d", "\x1e", "\x85", "\u2028", "\u2029"]
HEADERS = ["", "---\ntitle: T\n---\n", "\r\n---\r\ntitle: a: b\r\n---\r\n", "+++\rtitle = 'T'\r+++\r"]
MARKS = {"utf-8": b"", "utf-8-sig": b"", "utf-16-le": codecs.BOM_UTF16_LE, "utf-16-be": codecs.BOM_UTF16_BE}


@seeded(300)
@given(st.lists(st.sampled_from(PIECES), max_size=30), st.integers(0, 3), st.integers(5, 200))
def test_chunks_hold_the_whole_body_once_at_its_true_lines(body, header, limit):
    page = Page(
        key="a", store="", path="a", title="a", lines=("h",) * header + tuple(body), body_start=header + 1
    )
    found = [chunk for chunk in split_passages(page, limit) if chunk.text]
    assert "".join("".join(chunk.text for chunk in found).split()) == "".join("".join(body).split())
    for chunk in found:
        assert header < chunk.line_start <= chunk.line_end <= len(page.lines)
        assert len("".join(chunk.text.split())) <= 2 * limit + MAX_LEAD_IN_CHARS
        whole = page.text(chunk.line_start, chunk.line_end)
        assert chunk.text == whole or (chunk.line_start == chunk.line_end and chunk.text in whole)
    ends = [header, *(block.line_end for block in blocks(page))]
    assert all(
        end < b.line_start <= b.line_end <= len(page.lines)
        for end, b in zip(ends, blocks(page), strict=False)
    )


@seeded(100)
@given(
    st.sampled_from(HEADERS),
    st.lists(
        st.tuples(st.sampled_from(PIECES), st.sampled_from(SEPARATORS[:3]) | st.sampled_from(SEPARATORS))
    ),
    st.sampled_from(list(MARKS)),
    st.integers(10, 120),
)
def test_a_chunk_is_on_its_stated_lines_of_the_stored_file(make_workspace, header, parts, encoding, limit):
    # Each part gets a number of its own, so that no line can pass for another.
    body = "".join(
        f"{piece}{f' w{n}' if piece.strip('`=|- ') else ''}{end}" for n, (piece, end) in enumerate(parts)
    )
    wiki = open_wiki(make_workspace({"a.md": MARKS[encoding] + (header + body).encode(encoding)}))
    stored = re.split(r"\r\n|\r|\n", header + body)

    found = [chunk for chunk in split_passages(wiki.open("a.md", Viewer(operator=True)), limit) if chunk.text]
    for chunk in found:
        lines = "\n".join(stored[chunk.line_start - 1 : chunk.line_end])
        assert chunk.text == lines or (chunk.line_start == chunk.line_end and chunk.text in lines)
    assert "".join("".join(chunk.text for chunk in found).split()) == "".join(body.split())
