"""Documents that are not Markdown, and included files, through the commands that use pages."""

import json
import subprocess

import pytest

from agentx_core.errors import AgentxError
from agentx_core.mesh.offer import Offering
from agentx_core.team.export.bundle import export_okf
from agentx_core.wiki import history
from agentx_core.wiki.browse import read_page
from agentx_core.wiki.folder import open_wiki
from agentx_core.wiki.formats import file_types
from agentx_core.wiki.formats.skipped import format_skip_warnings
from agentx_core.wiki.versions import BadPath, replace_page
from agentx_core.workspace import open_workspace
from agentx_models.pages import PLAIN_STORE, Viewer
from tests.support.asking import live
from tests.support.console import ConsoleClient, light_app
from tests.support.documents import build_docx, build_notebook, build_pdf
from tests.support.fake_github import FakeGitHub
from tests.support.verifying import verify

SENTENCE = "The zebra crossing is repainted every spring by the council."
DOCUMENTS = {
    "a.txt": SENTENCE,
    "a.rst": f"Roads\n=====\n\n{SENTENCE} See [x](missing.md).\n",
    "a.adoc": f"= Roads\n\n[[anchor]]\n{SENTENCE}\n",
    "a.html": f"<h1>Roads</h1><p>{SENTENCE} <a href='missing.html'>More</a>",
    "a.pdf": build_pdf([SENTENCE]),
    "a.docx": build_docx(SENTENCE),
    "a.ipynb": build_notebook(SENTENCE),
}
PERSON = Viewer(is_person=True)


def list_paths(wiki):
    files = wiki.files()
    assert all(wiki.file(file.key) for file in files)
    return sorted(file.path for file in files)


def test_every_format_is_searched_and_the_other_documents_are_reported(make_workspace, cli):
    root = make_workspace({**DOCUMENTS, "scan.pdf": build_pdf([]), "b.pptx": "x", "c.doc": "x"}).root
    result = cli("wiki", "search", "zebra", "--json", "--cwd", root)
    assert {hit["path"] for hit in json.loads(result.stdout)} == DOCUMENTS.keys()
    warnings = " ".join(result.stderr.split())
    assert "b.pptx, c.doc are skipped: each has an unsupported file type" in warnings
    assert "scan.pdf is skipped: it has no text layer" in warnings
    assert SENTENCE in cli("wiki", "read", "a.pdf:1", "--cwd", root).stdout
    assert "unsupported file type" in cli("wiki", "read", "b.pptx", "--cwd", root).stderr


def test_without_the_extra_one_warning_gives_the_install_command(make_workspace, monkeypatch):
    monkeypatch.setattr(file_types, "find_spec", lambda name: None)
    wiki = open_wiki(make_workspace({**DOCUMENTS, "b.pdf": "x"}))
    assert list_paths(wiki) == ["a.adoc", "a.ipynb", "a.rst", "a.txt"]
    assert format_skip_warnings(wiki.unlisted) == [
        "a.docx, a.html, a.pdf and 1 more (see `agentx wiki index --json`) are skipped: "
        "each needs a converter: run `pip install 'agentx-wiki[documents]'`."
    ]
    with pytest.raises(AgentxError, match="needs a converter"):
        read_page(wiki, "a.pdf", PERSON)


def test_tool_inputs_build_output_and_ignored_files_are_not_pages(make_workspace):
    omitted = {
        "requirements.txt": "# pinned\nhttpx>=0.28\n-r base.txt\nrich\n",
        "requirements/dev.txt": "pytest==9\n",
        "CMakeLists.txt": "project(a)",
        "robots.txt": "User-agent: *",
        "key.asc": "-----BEGIN PGP PUBLIC KEY BLOCK-----",
        "~$draft.docx": "lock",
        "_build/html/a.html": "<p>Built",
        "site/index.html": "<p>Built",
        "site/sitemap.xml": "",
        "site/guide/index.html": "<p>Built",
        "layout.html": '{% extends "base.html" %}',
        "templates/row.html": "<td>{{ name }}</td>",
        ".gitignore": "*.pdf\nlocal.txt\n",
        "ignored.pdf": "x",
        "local.txt": "x",
        "old/a.md": "x",
        "slides.pptx": "x",
    }
    pages = {
        "README": "Read me.",
        "product-requirements.txt": "The app must work offline.",
        "site/notes.md": "Markdown is read as before.",
        "templates/incident.html": "<h1>Incident report</h1>",
    }
    wiki = open_wiki(make_workspace(omitted | pages, {"wiki": {"exclude": ["old/", "*.pptx"]}}))
    assert (list_paths(wiki), wiki.unlisted) == (sorted(pages), [])
    assert not any(map(wiki.file, omitted))


def test_a_document_in_an_agentx_store_is_reported(agentx_folder):
    wiki = open_wiki(open_workspace(agentx_folder))
    (wiki.root / "notes.txt").write_text(SENTENCE)
    assert "notes.txt" not in list_paths(wiki)
    assert [skipped.path for skipped in wiki.unlisted] == ["@shared/notes.txt"]


def test_lint_reports_no_markdown_rule_for_other_formats(make_workspace, cli):
    pages = {
        **DOCUMENTS,
        "index.md": f"{SENTENCE} [a](a.rst#label)",
        "scan.pdf": build_pdf([]),
        "b.pptx": "x",
    }
    result = cli("wiki", "lint", "--cwd", make_workspace(pages).root)
    findings = [line for line in result.stdout.splitlines() if line.endswith("]")]
    assert result.returncode == 0
    assert len(findings) == 2 and all(line.endswith("[skipped-document]") for line in findings)


def test_a_secret_in_a_text_format_is_a_lint_warning(make_workspace, cli):
    result = cli("wiki", "lint", "--cwd", make_workspace({"a.rst": "The password is ``Tr0ub4dor-x9``."}).root)
    assert (
        result.returncode == 0
        and "a.rst:1: warning" in result.stdout
        and "[document-secret]" in result.stdout
    )


def test_verify_reports_stale_text_and_proposes_no_repair(make_workspace):
    statement = "Issue #12 is still open."
    pages = {
        "a.rst": f"{statement}\n\n.. agentx-ignore: a quotation\n\n{statement}\n",
        "a.adoc": f"// agentx-ignore\n{statement}\n",
        "a.docx": build_docx(statement),
        "binary.txt": b"\0",
    }
    with FakeGitHub() as host:
        host.issue(12, "Add export", "closed")
        workspace = make_workspace(pages, live(host))
        report = verify(workspace, propose=True)
        docx_report = verify(workspace, propose=True, paths=[str(workspace.root / "docs/a.docx")])
    assert [(stale.path, stale.line) for stale in report.stale] == [("a.rst", 1)]
    assert [stale.path for stale in docx_report.stale] == ["a.docx"]
    assert not report.proposed and not docx_report.proposed
    assert "1 converted document went unchecked" in " ".join(report.warnings)


@pytest.mark.parametrize("path", ["a.rst", "a.docx", "../README.md"])
def test_only_markdown_in_the_directory_is_ever_written(make_workspace, path):
    wiki = open_wiki(
        make_workspace({**DOCUMENTS, "../README.md": SENTENCE}, {"wiki": {"include": ["README.md"]}})
    )
    with pytest.raises(BadPath):
        replace_page(wiki, PLAIN_STORE, path, lambda content: b"")
    assert history.history_of(wiki, path, PERSON).total == 1
    with pytest.raises(AgentxError, match="no earlier version"):
        history.restore(wiki, path, PERSON)


def test_export_and_mesh_copies_hold_only_markdown_in_the_directory(make_workspace, tmp_path):
    pages = {
        "b.md": "[a](a.txt) [b](hidden.txt)",
        "hidden.txt": "access: private\n",
        "../README.md": SENTENCE,
    }
    wiki = open_wiki(make_workspace(DOCUMENTS | pages, {"wiki": {"include": ["README.md"]}}))
    result = export_okf(wiki, tmp_path / "out")
    assert result.pages == 1 and [file.name for file in (tmp_path / "out").glob("*.txt")] == ["a.txt"]
    assert {skipped.name for skipped in result.skipped} == {*DOCUMENTS, "hidden.txt", "../README.md"} - {
        "a.txt"
    }
    assert [list(paths) for paths in Offering(wiki).now().pages.values()] == [["b.md"]]


def test_init_includes_the_repository_documents(tmp_path, cli):
    root = tmp_path / "repository"
    for name in (
        "docs/a.md",
        "README.rst",
        "AGENTS.md",
        ".github/CONTRIBUTING.md",
        ".claude/CLAUDE.md",
        "NOTES.txt",
    ):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(SENTENCE)
    (root / "CLAUDE.md").symlink_to("AGENTS.md")
    (root / ".gitignore").write_text(".claude/\n")
    subprocess.run(["git", "init", "-q"], cwd=root, check=True)

    config = json.loads(cli("init", "--json", "--cwd", root).stdout)["config"]["wiki"]
    assert config == {"dir": "docs", "include": ["AGENTS.md", "README.rst", ".github/CONTRIBUTING.md"]}
    hits = json.loads(cli("wiki", "search", "zebra", "--json", "--cwd", root).stdout)
    assert {hit["path"] for hit in hits} == {
        "a.md",
        "../AGENTS.md",
        "../README.rst",
        "../.github/CONTRIBUTING.md",
    }
    for path in ("../AGENTS.md:1", "AGENTS.md", root / "AGENTS.md"):
        assert SENTENCE in cli("wiki", "read", path, "--cwd", root).stdout
    assert cli("wiki", "read", "../NOTES.txt", "--cwd", root).returncode == 1


def test_included_files_keep_their_access_and_links_and_are_listed_once(make_workspace):
    pages = {
        "a.md": SENTENCE,
        "../README.md": "[a](docs/a.md)",
        "../AGENTS.md": "---\naccess: private\n---\nx",
    }
    include = ["README.md", "./README.md", "AGENTS.md", "docs/a.md", "gone.md"]
    workspace = make_workspace({**pages, "../other/b.md": "x"}, {"wiki": {"include": include}})
    wiki = open_wiki(workspace)
    assert list_paths(wiki) == ["../AGENTS.md", "../README.md", "a.md"]
    assert format_skip_warnings(wiki.unlisted) == [
        "../gone.md is skipped: it is in wiki.include but does not exist."
    ]
    assert wiki.find("../AGENTS.md", Viewer()) is None
    assert set(wiki.find("../README.md", Viewer()).links) <= set(wiki.find("a.md", Viewer()).names)
    assert list_paths(open_wiki(workspace, workspace.root / "other")) == ["b.md"]


def test_the_console_shows_every_format(make_workspace):
    workspace = make_workspace({**DOCUMENTS, "../README.md": SENTENCE}, {"wiki": {"include": ["README.md"]}})
    with ConsoleClient(light_app(workspace)) as client:
        client.sign_in()
        assert "README" in client.get("/console/wiki", params={"folder": ".."}).text
        for path in (*DOCUMENTS, "../README.md"):
            response = client.get("/console/wiki/page", params={"path": path})
            assert response.status_code == 200 and SENTENCE in response.text
            assert client.get("/console/wiki/history", params={"path": path}).status_code == 200
