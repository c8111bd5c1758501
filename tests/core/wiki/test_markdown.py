import pytest

from agentx_core.wiki.markdown import blocks, lead_sentence
from agentx_core.wiki.passages import Passage, split_passages

VAULT = {".obsidian/app.json": "{}"}
PAGE = """---
title: T
---
# Top
## Hosts

Two lines\u2028 of\x0c
prose.

- one
  more
  - nested
- two

| a | b |
|---|---|
| 1 | 2 |

```sh
# not a heading
```

Other
-----
<div>x</div>
"""


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_blocks_have_the_lines_of_the_stored_file(page_of, ending):
    found = blocks(page_of(PAGE.replace("\n", ending)))
    assert [block[:3] for block in found] == [
        ("heading", 4, 4),
        ("heading", 5, 5),
        ("paragraph", 7, 8),
        ("item", 10, 11),
        ("item", 12, 12),
        ("item", 13, 13),
        ("row", 15, 15),
        ("row", 17, 17),
        ("code", 19, 21),
        ("heading", 23, 24),
        ("html", 25, 25),
    ]
    assert [found[2].heading_path, found[-1].heading_path] == [("Top", "Hosts"), ("Top", "Other")]


def test_passages_are_sections(page_of):
    assert [each[:3] for each in split_passages(page_of(PAGE))] == [
        (("Top", "Hosts"), 4, 21),
        (("Top", "Other"), 23, 25),
    ]


def test_a_long_section_is_split_between_blocks(page_of):
    assert [each[1:3] for each in split_passages(page_of("aaaa\nbbbb\n\ncccc\ndddd\n"), 16)] == [
        (1, 2),
        (4, 5),
    ]


def test_an_empty_body_has_one_empty_passage(page_of):
    assert split_passages(page_of("---\ntitle: T\n---\n")) == [Passage((), 1, 1, "")]


def test_obsidian_comments_are_not_content(page_of):
    text = "%%\n# Hidden\n\n[[Gone]]\n%%\nShown %% aside %% here, `%%` too.\n\n```\n%% kept\n```\n50%% off\n"
    page = page_of(text, **VAULT)
    assert [chunk.text for chunk in split_passages(page)] == [
        "Shown  here, `%%` too.\n\n```\n%% kept\n```\n50%% off"
    ]
    assert (page.title, page.links, blocks(page)[0].line_start) == ("page", (), 6)


def test_percent_signs_are_text_outside_a_vault(page_of):
    assert split_passages(page_of("Use %% for a sign, as in 5%%."))[0].text == "Use %% for a sign, as in 5%%."


@pytest.mark.parametrize(
    ("text", "lead"),
    [
        (
            "# T\n\n[![ci](b.svg)](u)\n\nIt **runs** `v1.2` on [db](x.md), e.g. Mondays. More.",
            "It runs v1.2 on db, e.g. Mondays.",
        ),
        ("[TOC]\n\n#a #b\n\nAsk [[Ann Lee|Ann]] or Dr. Roy\nfirst! Then go.", "Ask Ann or Dr. Roy first!"),
        ("> [!note]\n> Quoted text.", "Quoted text."),
        ('!!! note "Mind"\n\n    Indented prose.', "Indented prose."),
        ("請求書は金曜日に発行します。次の文。", "請求書は金曜日に発行します。"),
        ("Uses retry_limit \\(three\\)\\. Next\\.", "Uses retry_limit (three)."),
        ("- [ ] only a list", "only a list"),
        ("```\ncode\n```", ""),
    ],
)
def test_lead_sentence(page_of, text, lead):
    assert lead_sentence(page_of(text)) == lead


def test_mdx_code_is_not_prose(page_of):
    text = (
        "import Tabs from '@theme/Tabs';\n\n{/* A remark. */}\n\n<Tabs>\n    Install it with pip.\n</Tabs>\n"
    )
    assert lead_sentence(page_of(text, "a.mdx")) == "Install it with pip."
