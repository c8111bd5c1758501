from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentx_app.console.wiki_markdown import Target, render_page
from agentx_models.pages import Page
from tests.support.console import HOSTILE, assert_inert, elements, text_of
from tests.support.seeded import seeded


def rendered(text, cited=range(0), **fields):
    page = Page(key="a.md", store="", path="a.md", title="Title", lines=tuple(text.split("\n")), **fields)
    result = render_page(page, lambda link: Target("broken"), cited)
    return SimpleNamespace(text=str(result.html), **result._asdict())


def test_each_block_carries_its_lines_in_the_file():
    text = "---\na: b\n---\n## One\n\nTwo\nthree\n\n- four\n\n| a |\n|--:|\n| b |\n\n```sh\nls\n```"
    page = rendered(text, body_start=4)
    lines = {
        tag: [each["data-lines"] for each in elements(page, tag)] for tag in ("h2", "p", "li", "tr", "pre")
    }
    assert lines == {"h2": ["4-4"], "p": ["6-7"], "li": ["9-9"], "tr": ["11-11", "13-13"], "pre": ["15-17"]}
    assert elements(page, "td") == [{"class": "align-right"}]


@pytest.mark.parametrize(
    "text",
    [
        "no\nno\nyes\nno",
        "no *no*\nno  \n**yes**\nno",
        "- no\n- no\n- yes\n- no",
        "- no\n  - no\n    yes\n- no",
        "| no |\n|---|\n| yes |\n| no |",
        "```\nno\nyes\nno\n```",
        "    no\n    no\n    yes",
        "> no\n>\n> yes\n\nno",
        "no\n\n## yes\nno",
    ],
)
def test_only_the_cited_line_is_highlighted(text):
    page = rendered(text, range(3, 4))
    assert page.text.count("<mark") == 1 and '<mark id="cited">yes</mark>' in page.text


def test_the_title_is_not_repeated_unless_it_is_cited():
    assert text_of(rendered("# Title\n\nText")) == "Text"
    assert rendered("# Title\n\nText", range(1, 2)).shows_cited


def test_tasks_callouts_and_sections():
    page = rendered(
        '- [x] a\n- [ ] b\n- \\[x] c\n\n> [!NOTE]\n> d\n\n!!! tip "Hint"\n    *e*\n\n## F {#g}\n## H\n## H'
    )
    assert [each["aria-label"] for each in elements(page, "input")] == ["Done", "Not done"]
    assert '"callout">Note<' in page.text and '"callout">Hint<' in page.text and "<em>e</em>" in page.text
    assert page.sections == [("h-g", "F"), ("h-h", "H"), ("h-h-1", "H")]


def test_web_addresses_are_links_and_code_is_not():
    page = rendered("See https://a.example/x?a=1&b=2. [B](https://b.example) `https://c.example [[d]]`")
    assert [each["href"] for each in elements(page, "a")] == [
        "https://a.example/x?a=1&b=2",
        "https://b.example",
    ]
    assert not page.broken_links


@pytest.mark.parametrize(
    "target",
    [
        "javascript:alert(1)",
        "JaVaScRiPt:x",
        "java&#9;script:x",
        "&#1;javascript:x",
        "data:text/html,x",
        "//a.example",
    ],
)
def test_no_other_address_becomes_a_link(target):
    page = rendered(f"[a]({target}) ![b]({target}) <{target}> [c][d] [[{target}]]\n\n[d]: {target}")
    assert not elements(page, "a") and not elements(page, "img")


def test_an_image_is_named_and_never_loaded():
    page = rendered("![A chart](https://a.example/a.png)")
    assert not elements(page, "img") and text_of(page) == "Image, not loaded: A chart"


@pytest.mark.parametrize(
    "shape",
    ["{}", "## {}", "`{}`", "```\n{}\n```", "| {} |\n|--|", "[[{}]]", "[[a|{}]]", "![{}](a)", "[{}](a)"],
)
def test_hostile_text_stays_text(shape):
    page = rendered(shape.format(HOSTILE), range(1, 3))
    assert_inert(page)
    assert HOSTILE in text_of(page)


PIECES = [
    *"[]()<>!|*_`\"'\n#-\\ ",
    "[[",
    "]]",
    "](",
    "https://a.example/",
    "javascript:",
    "&quot;",
    " onclick=",
    "\n|-|\n",
]


@seeded(100)
@given(st.lists(st.sampled_from([*PIECES, HOSTILE, "- [x] ", "> ", "{#a}"]), max_size=30))
def test_any_text_renders_inert(pieces):
    assert_inert(rendered("".join(pieces), range(1, 3)))
