import json
import os
import subprocess
import sys

import pytest

from tests.support.asking import live
from tests.support.fake_github import FakeGitHub

PAGE = "# Login\n\nThe login \x1b]0;x\x07page [bold]loops[/bold]\x1b[2J on Safari.\n\nBug #12 is open.\n"


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_demo_tells_its_three_stories(agentx):
    result = agentx("demo")

    assert result.returncode == 0
    for text in (
        "sample wiki and a sample tracker",
        "was merged on 2026-10-07. It is deployed in production and staging. (live)",
        "[incidents/export-timeout.md:15-15]",
        "Line 15 of incidents/export-timeout.md is out of date.",
        "It is deployed in staging. It is not deployed in production. (live)",
        "(no answer) No page was picked for the question.",
        "--dir path/to/docs",
    ):
        assert text in result.stdout


def test_piped_output_is_plain_and_outside_text_stays_text(agentx, make_workspace):
    with FakeGitHub("acme/app") as host:
        host.issue(12, "Loop \x1b[31m\u202e(live)", "closed")
        root = make_workspace({"login.md": PAGE}, live(host)).root
        result = agentx("wiki", "query", "Does the login page loop on Safari?", "--trace", cwd=root)

    assert result.stdout.replace("\n", "").isprintable()
    for text in ("[bold]loops[/bold]", "Citations", "login.md:3-3", "Read live at the source", "Out of date"):
        assert text in result.stdout
    assert "method: summaries; live reads: 1 asked, 1 answered" in result.stdout


def test_a_missing_merge_request_leaves_no_python_warning(agentx, make_workspace):
    with FakeGitHub("acme/app") as host:
        host.deploy("production")
        root = make_workspace({"login.md": PAGE}, live(host)).root
        result = agentx("wiki", "query", "Is PR #77 in production?", cwd=root)

    assert "Could not check the deploy of merge request 77" in result.stdout
    assert result.stderr.startswith("Answer id ") and result.stderr.count("\n") == 1


def test_json_has_the_promised_keys(agentx, agentx_folder):
    answer = json.loads(
        agentx("wiki", "query", "When do releases go out?", "--json", cwd=agentx_folder).stdout
    )

    assert {
        *(
            "answer",
            "status",
            "method",
            "basis",
            "citations",
            "candidates",
            "walked",
            "live",
            "liveAsked",
            "trace",
        ),
        *("mode", "confidence", "liveFailed", "stale", "gaps", "flowRunId"),
    } <= answer.keys()
    assert {"selectorMs", "planMs", "liveMs", "synthesisMs", "selectorOutput"} <= answer["trace"].keys()
    citation = answer["citations"][0]
    assert {"title", "path", "type", "lineStart", "lineEnd", "headingPath", "quote"} <= citation.keys()
    page = (agentx_folder / ".agentx/wiki/agents/ops-agent/graph" / citation["path"]).read_text().split("\n")
    assert citation["quote"] in "\n".join(page[citation["lineStart"] - 1 : citation["lineEnd"]])


def test_a_plain_folder_is_left_as_it_was_and_its_code_is_not_run(agentx, tmp_path):
    folder = tmp_path / "notes"
    (folder / "flows").mkdir(parents=True)
    (folder / "rota.md").write_text("# Rota\n\nThe rota changes on Mondays.\n")
    for name in ("tasks.py", "flows/__init__.py"):
        (folder / name).write_text("raise SystemExit('shadowed')")
    (folder / ".env").write_bytes("NAME=café\n".encode("utf-16"))
    (folder / "pyproject.toml").write_text("[broken")
    before = files_in(folder)

    result = agentx(
        "wiki", "query", "When does the rota change?", "--dir", ".", cwd=folder, env={"PYTHONPATH": "."}
    )

    assert "Mondays. [rota.md:3-3]" in result.stdout, result.stderr
    assert files_in(folder) == before


def test_an_empty_folder_is_an_error(agentx, tmp_path):
    result = agentx("wiki", "query", "Anything?", "--dir", tmp_path, "--json")

    assert (result.returncode, json.loads(result.stdout)["status"]) == (1, "no-catalog")
    assert "holds no page" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["--help"], 0),
        (["wiki", "query", "--help"], 0),
        (["wiki", "query", " "], 2),
        (["wiki", "query", "x" * 2001], 2),
    ],
)
def test_help_and_refusals_load_neither_prefect_nor_anthropic(arguments, status):
    command = [sys.executable, "-X", "importtime", "-m", "agentx_app", *arguments]
    result = subprocess.run(command, capture_output=True, text=True, env=os.environ)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.split("\n")}

    assert result.returncode == status
    assert "typer" in imported
    assert not imported & {"prefect", "anthropic"}
