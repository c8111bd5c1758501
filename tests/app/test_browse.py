import json
from contextlib import nullcontext

import pytest

from agentx_app.cli import options
from agentx_models.pages import Viewer

SUPPORT = {"AGENTX_AGENT_ID": "support-agent"}


def test_tree_shows_folders_and_titles_and_says_what_it_skipped(cli, make_workspace):
    root = make_workspace({"b/c/d.md": "# Deep", "b/e.md": "Text", "a.md": "# First", "bad.md": b"\0"}).root
    result = cli("wiki", "tree", cwd=root)
    assert result.stdout == "a.md  First\nb/\n  c/\n    d.md  Deep\n  e.md\n"
    assert "bad.md is skipped: it is binary" in result.stderr
    listed = json.loads(cli("wiki", "tree", "b/c/", "--json", cwd=root).stdout)
    assert [page["path"] for page in listed] == ["b/c/d.md"]


def test_tree_gives_no_title_or_count_of_hidden_pages(cli, agentx_folder):
    result = cli("wiki", "tree", "--agent", "ops-agent", cwd=agentx_folder, env=SUPPORT)
    assert "Staging Cluster" in result.stdout and "decisions" not in result.stdout
    assert result.stderr == "8 pages\n"
    assert "Cloudmere" in cli("wiki", "tree", "--private", cwd=agentx_folder).stdout


def test_read_takes_a_citation(cli, agentx_folder):
    result = cli("wiki", "read", "patterns/release-checklist.md:14-16", cwd=agentx_folder)
    assert result.stdout == "14  Releases go out on Tuesdays.\n15\n16  1. Tag the commit.\n"


def test_read_a_range_of_a_corpus_as_json(cli, make_workspace):
    root = make_workspace({"x/a.md": "one\ntwo\nthree"}, {"wiki": {"corpora": {"x": "docs/x"}}}).root
    result = cli("wiki", "read", "a", "--corpus", "x", "--lines", "3-", "--json", "--cwd", root)
    assert json.loads(result.stdout) == {
        "path": "a.md",
        "title": "a",
        "access": "public",
        "totalLines": 3,
        "lines": [{"number": 3, "text": "three"}],
    }
    listed = json.loads(cli("wiki", "corpora", "--json", cwd=root).stdout)
    assert listed == [{"name": "x", "dir": str(root / "docs/x"), "exists": True}]


def test_a_hidden_page_reads_like_a_missing_one(cli, agentx_folder):
    def read():
        path = "@ops-agent/decisions/cloudmere-price-ceiling.md"
        result = cli("wiki", "read", path, cwd=agentx_folder, env=SUPPORT)
        return result.returncode, result.stdout, result.stderr

    hidden = read()
    next(agentx_folder.rglob("cloudmere-price-ceiling.md")).unlink()
    assert hidden == read() and hidden[:2] == (1, "")


@pytest.mark.parametrize(
    ("lines", "cause"), [("3-2", "not a range"), ("0", "not a range"), ("9", "only 1 line")]
)
def test_a_bad_range_is_refused(cli, make_workspace, lines, cause):
    result = cli("wiki", "read", "a.md", "--lines", lines, cwd=make_workspace({"a.md": "one"}).root)
    assert result.returncode == 2 and cause in result.stderr


def test_a_person_is_told_why_a_page_is_unreadable(cli, make_workspace):
    result = cli("wiki", "read", "a.md", cwd=make_workspace({"a.md": b"\0"}).root)
    assert result.returncode == 1 and "a.md is binary" in result.stderr


def test_read_takes_the_path_that_a_shell_completes(cli, agentx_folder):
    graph = ".agentx/wiki/agents/ops-agent/graph"
    result = cli("wiki", "read", f"{graph}/patterns/release-checklist.md:14", cwd=agentx_folder)
    assert result.stdout == "14  Releases go out on Tuesdays.\n"
    hidden, missing = (
        cli("wiki", "read", f"{graph}/decisions/{name}.md", cwd=agentx_folder, env=SUPPORT)
        for name in ("cloudmere-price-ceiling", "nothing")
    )
    assert (hidden.returncode, hidden.stdout) == (1, "")
    assert hidden.stderr.replace("cloudmere-price-ceiling", "nothing") == missing.stderr


def test_tree_does_not_flood_the_terminal_with_skipped_files(cli, make_workspace):
    root = make_workspace({f"{n}.md": b"\0" for n in range(30)}).root
    warnings = cli("wiki", "tree", cwd=root).stderr
    assert warnings.count("is skipped") == 10 and "30 files are skipped in all" in warnings


@pytest.mark.parametrize(
    ("viewer", "shown"), [(Viewer(is_person=True), (9, 36)), (Viewer(agent="a"), (25, 100))]
)
def test_an_agents_progress_bar_does_not_count_hidden_pages(monkeypatch, viewer, shown):
    seen = []
    monkeypatch.setattr(options, "progress_bar", lambda _: nullcontext(lambda *counts: seen.append(counts)))
    with options.index_progress("Indexing", viewer) as report:
        report(9, 36)
    assert seen == [shown]
