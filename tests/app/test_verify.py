import json
import os
import re
from unittest.mock import patch

import pytest

from agentx_app.cli.findings import print_github, sarif
from agentx_core.verify.sources import with_repositories
from agentx_models.verify import Finding
from tests.support.asking import live
from tests.support.fake_github import FakeGitHub
from tests.support.verifying import sarif_errors


@pytest.fixture
def host():
    with FakeGitHub() as server:
        server.issue(12, "Add export", "closed")
        yield server


@pytest.fixture
def run(make_workspace, host, cli):
    def verify(text, *arguments, listed=True):
        workspace = make_workspace({"on call.md": text}, live(host) if listed else {})
        # A command that runs a flow leaves Prefect's settings in the environment.
        with patch.dict(os.environ):
            return cli("wiki", "verify", *arguments, cwd=workspace.root)

    return verify


@pytest.mark.parametrize(
    ("text", "listed", "strict", "lenient"),
    [
        ("#12 is closed.", True, 0, 0),
        ("#12 is open.", True, 1, 1),
        ("#99 is open.", True, 1, 0),
        ("Blocked by other/repo#5.", True, 1, 0),
        ("Added in other/repo#5.", True, 0, 0),
        ("Nothing to check.", False, 1, 0),
    ],
)
def test_exit_codes(run, text, listed, strict, lenient):
    assert run(text, listed=listed).returncode == strict
    assert run(text, "--allow-unchecked", listed=listed).returncode == lenient


def test_what_a_source_cannot_tell_passes_with_a_warning(run, host):
    host.merge_request(7, "Fix", "merged")
    result = run("PR #7 is not in production yet.", "--format", "github")
    assert result.returncode == 0
    assert result.stdout.startswith("::warning ") and "0 fresh, 0 stale, 1 unchecked" in result.stdout
    assert "1 statement could not be checked" in result.stderr


def test_the_review_command_that_is_printed_finds_the_repair(run, cli, tmp_path):
    printed = run("#12 is open.", "--propose", "--dir", ".").stdout
    command = re.search(r"agentx (approvals show .*)", printed)[1].split()
    assert "+#12 is closed." in cli(*command, cwd=tmp_path / "project").stdout


def test_unclear_sentences_are_listed_on_request_and_fail_nothing(run):
    says = "Der Export fehlt, #12 und #13 sind noch offen."
    text = f"#12 is closed.\n\n{says}\n\n{says} <!-- agentx-ignore -->\n"
    counted, listed = run(text), run(text, "--show-unclear")
    assert (
        says not in counted.stdout and "1 sentence" in counted.stderr and "--show-unclear" in counted.stderr
    )
    assert listed.returncode == 0 and listed.stdout.startswith(f"docs/on call.md:3: unclear: {says}\n")
    assert json.loads(run(text, "--json").stdout)["unclear"] == [
        {"path": "on call.md", "line": 3, "pageSays": says, "file": "docs/on call.md"}
    ]
    assert "::notice" not in run(text, "--format", "github").stdout
    noted = run(text, "--format", "github", "--show-unclear").stdout
    assert noted.startswith("::notice file=docs/on call.md,line=3,title=unclear::")


def test_json_and_sarif(run):
    text = "#12 is open.\n\n#99 is open.\n"
    report = json.loads(run(text, "--json").stdout)
    assert (report["checked"], report["stale"][0]["file"]) == (1, "docs/on call.md")
    assert report["liveFailed"][0]["read"] == {"kind": "issue", "repo": "example-org/app", "number": 99}
    log = json.loads(run(text, "--format", "sarif", "--allow-unchecked").stdout)
    results = log["runs"][0]["results"]
    assert [(each["ruleId"], each["level"]) for each in results] == [
        ("stale", "error"),
        ("unchecked", "warning"),
    ]
    assert results[0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "docs/on%20call.md"
    assert sarif_errors(log) == [] and sarif_errors({**log, "version": "2"})


def test_text_in_a_finding_stays_text(capsys):
    message = "100%\r\n::stop-commands::x \x1b[2J{0} [a](b)"
    finding = Finding(rule="stale", level="note", file="a,b::c\n.md", line=2, message=message)
    print_github([finding])
    assert capsys.readouterr().out == (
        "::notice file=a%2Cb%3A%3Ac%0A.md,line=2,title=stale::100%25%0D%0A::stop-commands::x {0} [a](b)\n"
    )
    assert sarif([finding], {})["runs"][0]["results"][0]["message"]["text"].endswith(r"{{0}} \[a\](b)")


@pytest.mark.parametrize(
    ("given", "kind", "repo"),
    [
        ("example-org/app", "github", "example-org/app"),
        ("https://gitlab.com/a/b/c.git", "gitlab", "a/b/c"),
        ("gitlab:https://git.example.com/a/b", "gitlab", "a/b"),
        ("forgejo:https://git.example.com/a/b", "gitea", "a/b"),
    ],
)
def test_a_repository_given_for_one_run(make_workspace, given, kind, repo):
    [source] = with_repositories(make_workspace(), [(given, "T")]).config.wiki.query.live.sources
    assert (source.type, source.repos[0].repo, source.token_env) == (kind, repo, "T")


def test_ci_on_a_bare_docs_folder(agentx, tmp_path, host):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/a.md").write_text("# A\n\nBlocked by #12.\n")
    result = agentx(
        "wiki", "verify", "docs/a.md", "--repo", f"github:{host.url}/{host.repo}", "--format", "github"
    )
    assert result.returncode == 1
    assert result.stdout.startswith(
        "::error file=docs/a.md,line=3,title=stale::Out of date: Blocked by #12.%0A"
    )
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["a.md", "docs"]
