"""A developer's MkDocs or Docusaurus folder, with no model."""

import json
import shutil
import subprocess

import pytest

from agentx_app.console.wiki_markdown import Target, render_page
from agentx_core.wiki.folder import open_wiki
from agentx_core.wiki.markdown import blocks
from tests.support.asking import ask

TABS = """\
import Tabs from '@theme/Tabs';

# Carts

<Tabs groupId="os">
  <TabItem value="web" label="Web" default>
    Web carts expire after 14 days.
  </TabItem>
  <TabItem value="app" label="App">
    App carts expire after 30 days.
  </TabItem>
</Tabs>

:::tip[Quick start]
Run the sandbox on port 8080.
:::

## Writing

```md
:::note
```
"""
INSTALL = """\
---
date:
  created: 2025-03-01
  updated: 2026-02-01
---
# Installing { #install }

--8<-- "snippets/prerequisites.md"

=== "macOS"

    Use brew.

=== "Linux"

    Use apt.

## Help

See [carts](carts.mdx).
"""


@pytest.fixture
def site(make_workspace):
    pages = {"carts.mdx": TABS, "install.md": INSTALL, "soon.md": "---\ndraft: true\n---\n# Launch\n"}
    return make_workspace({**pages, "_partials/support.md": "Support answers within two working days.\n"})


@pytest.mark.parametrize(
    ("question", "said"),
    [
        ("When do app carts expire?", "App: App carts expire after 30 days."),
        ("Which port has the sandbox?", "Quick start: Run the sandbox on port 8080."),
        ("How do I install on Linux?", "Linux:\nUse apt."),
    ],
)
def test_an_answer_quotes_each_tab_under_its_title(site, question, said):
    answer = ask(site, question).to_json()
    assert f"\n{said}\n" in f"\n{answer['claims'][0]['text']}\n"
    for cited in answer["citations"]:
        lines = (site.root / "docs" / cited["path"]).read_text().split("\n")
        assert cited["quote"] in "\n".join(lines[cited["lineStart"] - 1 : cited["lineEnd"]])


def test_layout_is_in_no_block_and_comments_stay_whole(make_workspace):
    hidden = "<!--\n:::\nOld text.\n-->\n"
    wiki = open_wiki(make_workspace({"a.md": TABS, "b.mdx": TABS, "c.md": hidden, "d.md": INSTALL}))
    pages = {file.path: wiki.load(file) for file in wiki.files()}
    spans = {path: [(b.line_start, b.line_end) for b in blocks(page)] for path, page in pages.items()}
    assert spans["a.md"] == spans["b.mdx"] == [(1, 1), (3, 3), (6, 7), (9, 10), (14, 15), (18, 18), (20, 22)]
    assert blocks(pages["a.md"])[0].kind == "code"
    assert spans["c.md"] == [(1, 4)]
    assert (pages["d.md"].title, pages["d.md"].last_updated) == ("Installing", "2026-02-01")


def test_the_console_shows_tabs_under_their_titles(site):
    wiki = open_wiki(site)
    page = next(wiki.load(file) for file in wiki.files() if file.path == "carts.mdx")
    html = render_page(page, lambda link: Target("broken"), cited=range(10, 11)).html
    assert "<strong>App</strong>" in html and '<mark id="cited">App carts expire after 30 days.' in html
    assert "Tab" not in html and html.count(":::") == 1


def test_a_partial_is_no_orphan(cli, site):
    found = json.loads(cli("wiki", "lint", "--json", cwd=site.root).stdout)["findings"]
    assert {each["file"] for each in found if each["rule"] == "orphan"} == {"docs/install.md", "docs/soon.md"}


def test_export_takes_a_folder_and_writes_plain_markdown_without_drafts(cli, site, tmp_path):
    result = cli("wiki", "export", tmp_path / "out", cwd=site.root)
    assert result.returncode == 0 and "soon.md is skipped: it is a draft" in result.stderr
    assert not (tmp_path / "out" / "soon.md").exists()
    body = (tmp_path / "out" / "carts.md").read_text().partition("\n---\n")[2]
    assert list(filter(None, body.split("\n"))) == [
        *(
            "# Carts",
            "**Web**",
            "Web carts expire after 14 days.",
            "**App**",
            "App carts expire after 30 days.",
        ),
        *("**Quick start**", "Run the sandbox on port 8080.", "## Writing", "```md", ":::note", "```"),
    ]
    assert '!!! note "Linux"\n\n    Use apt.' in (tmp_path / "out" / "install.md").read_text()
    cli("wiki", "export", tmp_path / "out", "--drafts", cwd=site.root)
    assert "# Launch" in (tmp_path / "out" / "soon.md").read_text()
    for wrong in ([], ["a", "--okf", "b"]):
        assert cli("wiki", "export", *wrong, cwd=site.root).returncode == 2


@pytest.mark.skipif(not shutil.which("git"), reason="git is not on PATH")
def test_doctor_warns_when_git_would_commit_the_keys(cli, make_workspace):
    root = make_workspace(env={"GITEA_TOKEN": "abc"}).root
    subprocess.run(["git", "init", "-q"], cwd=root, check=True)
    assert "git does not ignore .env" in cli("doctor", cwd=root).stdout
    (root / ".gitignore").write_text(".env\n")
    assert "git does not ignore" not in cli("doctor", cwd=root).stdout
