import json

from agentx_app.console import wiki_markdown
from agentx_core.team.export import attachments
from agentx_core.wiki import block_tokens, gitignore, header, header_syntax, links, reading
from agentx_core.wiki import page as loading
from agentx_core.workspace import open_workspace
from tests.limits.inputs import grow, nested, padded, prose
from tests.limits.project import AGENT
from tests.limits.table import trial
from tests.support.console import ConsoleClient, light_app

BODY = "\nThe zebra crosses at the lights, and waits for nobody.\n"


def header_problem(project, text, mark="---"):
    """What `wiki read` says of the header. The body is there whatever it says."""
    project.write("docs/a.md", f"{mark}\n{text}\n{mark}\n{BODY}")
    ran = project.run("wiki", "read", "a.md")
    assert ran.status == 0 and "zebra" in ran.out
    return ran.err


def headings_above(project, text):
    """Those of the passage in which a search finds the last line."""
    project.write("docs/a.md", f"{text}\n\n# Last\n{BODY}")
    (hit,) = project.json("wiki", "search", "zebra")
    return hit["chunks"][0]["headingPath"]


@trial("A page, or a note's file", reading.MAX_PAGE_BYTES)
def page(project):
    limit = reading.MAX_PAGE_BYTES
    project.write("docs/at.md", padded("", limit - len(BODY)) + BODY)
    project.write("docs/past.md", padded("", limit + 1 - len(BODY)) + BODY)
    grow(project.write("docs/far.md", BODY))
    ran = project.run("wiki", "search", "zebra", "--json")
    assert [hit["path"] for hit in json.loads(ran.out)] == ["at.md"]
    assert ran.err.count(f"is skipped: it is over the limit of {limit:,} bytes.") == 2
    project.refuses("wiki", "read", "far.md", saying=f"{limit:,} bytes. Split it.")

    project.ok("memory", "add", "quay", "It is shut.")
    grow(next(project.root.rglob("*quay.md")))
    project.refuses("memory", "show", "quay", saying=f"{limit:,} bytes")


@trial("A page's header", header.MAX_HEADER_CHARS, header_syntax.MAX_DEPTH, header_syntax.MAX_VALUES)
def page_header(project):
    size, depth, values = header.MAX_HEADER_CHARS, header_syntax.MAX_DEPTH, header_syntax.MAX_VALUES
    assert not header_problem(project, padded("title: A", size))
    assert f"limit of {size:,} characters" in header_problem(project, padded("title: A", size + 1))

    assert not header_problem(project, f"a: {nested(depth - 1)}")
    assert not header_problem(project, f"a = {nested(depth - 1)}", "+++")
    assert f"more than {depth} levels" in header_problem(project, f"a: {nested(depth)}")
    assert "nest" in header_problem(project, f"a: {nested(40_000)}")
    for deeper in (depth, 40_000):
        assert f"more than {depth} levels" in header_problem(project, f"a = {nested(deeper)}", "+++")
    for key in ("a." * 40_000 + "a = 1", "a = {" + '"$".' * 20_000 + "a = 1}"):
        assert f"more than {depth} levels" in header_problem(project, key, "+++")

    assert not header_problem(project, f"a: [{'x,' * (values - 1)}]")
    assert f"more than {values:,} values" in header_problem(project, f"a: [{'x,' * values}]")
    bomb = "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12))
    assert f"more than {values:,} values" in header_problem(project, bomb)
    assert project.found("zebra") == ["a.md"]

    # An AgentX page's header is read as YAML only when it is exported.
    project.write(
        f"wiki/agents/{AGENT}/concepts/a.md", f"---\naccess: public\n{bomb}resource: *a12\n---{BODY}"
    )
    project.write("wiki/_schema.md", "")
    project.ok("wiki", "export", "--okf", "bundle", "--dir", "wiki")
    assert "zebra" in next((project.root / "bundle").rglob("a.md")).read_text()


@trial("A value in a header; a list there", loading._MAX_FIELD_CHARS, loading._MAX_ITEMS)
def header_value(project):
    for more in (0, 1):
        title, aliases = prose(loading._MAX_FIELD_CHARS + more), range(loading._MAX_ITEMS - 1 + more)
        project.write("docs/a.md", f"---\ntitle: {title}\naliases: {[*aliases, 'okapi']}\n---{BODY}")
        (hit,) = project.json("wiki", "search", "zebra")
        assert (hit["title"] == title) != bool(more) and len(hit["title"]) <= loading._MAX_FIELD_CHARS
        project.ok("wiki", "export", "--okf", f"bundle-{more}")
        exported = next((project.root / f"bundle-{more}").rglob("a.md")).read_text()
        assert ("okapi" in exported) != bool(more)


@trial("Links in a page", links.MAX_LINKS)
def page_links(project):
    with ConsoleClient(light_app(open_workspace(project.root))) as console:
        console.sign_in()
        for more in (0, 1):
            project.write("docs/a.md", "[[b]]\n" * (links.MAX_LINKS - 1 + more) + "[[Releases]]\n")
            shown = console.get("/console/wiki/page?path=releases.md").raise_for_status().text
            assert ("No page links here." in shown) == bool(more)


@trial("Blocks in a page", block_tokens.MAX_BLOCKS, lowered={block_tokens: {"MAX_BLOCKS": 1000}})
def blocks(project):
    limit = block_tokens.MAX_BLOCKS
    assert headings_above(project, "***\n" * (limit - 1)) == ["Last"]
    assert headings_above(project, "***\n" * limit) == []
    size = reading.MAX_PAGE_BYTES - 100 if project.full else 20_000
    for dense in ("- a\n", "|a" * 250 + "\n" + "|-" * 250 + "\n" + "x\n" * 250 + "\n"):
        assert headings_above(project, padded("", size, dense)) == []


@trial("Quotes and lists within each other", block_tokens.MAX_NESTING)
def markdown_nesting(project):
    def is_a_heading(marks):
        project.write("docs/a.md", f"{marks} # Zebra\n")
        (hit,) = project.json("wiki", "search", "zebra")
        return hit["chunks"][0]["headingPath"] == ["Zebra"]

    # The page itself is the first level.
    limit = block_tokens.MAX_NESTING - 1
    assert is_a_heading(">" * limit) and is_a_heading("- " * (limit // 2))
    assert not is_a_heading(">" * (limit + 1)) and not is_a_heading("- " * (limit // 2 + 1))
    assert headings_above(project, ">" * 50_000) == ["Last"]
    assert headings_above(project, "- " * 25_000 + "a") == []


@trial(
    "A page in the console",
    wiki_markdown._MOST_CHARS,
    wiki_markdown._MOST_LINES,
    wiki_markdown._MOST_BRACKETS,
)
def console_page(project):
    with ConsoleClient(light_app(open_workspace(project.root))) as console:
        console.sign_in()
        for filler, limit in (
            ("a", wiki_markdown._MOST_CHARS),
            ("\n", wiki_markdown._MOST_LINES),
            ("[]()", wiki_markdown._MOST_BRACKETS),
        ):
            for more in (0, 1):
                project.write("docs/a.md", filler * (limit + more))
                shown = console.get("/console/wiki/page?path=a.md").raise_for_status().text
                assert ("so it is shown as its source" in shown) == bool(more)


@trial("A `.gitignore`", gitignore._MAX_BYTES)
def ignore_file(project):
    project.write("docs/a.md", BODY)
    project.write("docs/.gitignore", padded("#", gitignore._MAX_BYTES - 5) + "\na.md")
    assert "a.md" not in project.ok("wiki", "tree")
    file = project.write("docs/.gitignore", padded("#", gitignore._MAX_BYTES - 1) + "\na.md\n")
    assert "a.md" in project.ok("wiki", "tree")
    grow(file)
    assert "a.md" in project.ok("wiki", "tree")


@trial(
    "A file that an exported page links to",
    attachments.MAX_ATTACHMENT_BYTES,
    lowered={attachments: {"MAX_ATTACHMENT_BYTES": 10_000}},
)
def attachment(project):
    project.write("docs/a.md", f"# A\n\n{prose(50)} ![at](at.png) ![past](past.png) ![far](far.png)\n")
    project.write("docs/at.png", bytes(attachments.MAX_ATTACHMENT_BYTES))
    project.write("docs/past.png", bytes(attachments.MAX_ATTACHMENT_BYTES + 1))
    grow(project.write("docs/far.png", ""))
    project.ok("wiki", "export", "--okf", "bundle")
    assert [path.name for path in (project.root / "bundle").rglob("*.png")] == ["at.png"]
    assert "past.png" not in next((project.root / "bundle").rglob("a.md")).read_text()
