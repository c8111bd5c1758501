import json

import pytest

NOTES = ".agentx/agent-memory/ops_agent"


def test_check_says_what_each_note_lacks(cli, agentx_folder):
    (agentx_folder / NOTES / "project_x.md").write_text(
        "---\nsource: a call\nchecked: last week\n---\nText\n"
    )
    lines = [" ".join(line.split()) for line in cli("memory", "check", cwd=agentx_folder).stdout.splitlines()]
    assert "✓ reference_backup_bucket.md checked 2026-09-26: storage console, lifecycle page" in lines
    assert 'checked must be a date such as 2026-10-08, not "last week"' in lines
    assert lines[-1] == "ops-agent: 6 notes, 1 with a source and a check date"


def test_missing_as_json(cli, agentx_folder):
    result = cli("memory", "check", "--agent", "a", "--dir", agentx_folder / NOTES, "--missing", "--json")
    report = json.loads(result.stdout)
    assert list(report) == ["agent", "dir", "notes", "skipped", "complete", "total"]
    assert (report["complete"], report["total"]) == (1, 5)
    assert [note["missing"] for note in report["notes"]] == [["source", "checked"]] * 4


@pytest.mark.parametrize("arguments", [("--agent", "ops-agent"), ("--dir", NOTES)])
def test_an_agent_may_not_check_anothers_notes(cli, agentx_folder, arguments):
    result = cli("memory", "check", *arguments, cwd=agentx_folder, env={"AGENTX_AGENT_ID": "support-agent"})
    assert (result.returncode, result.stdout) == (2, "") and "only its own" in result.stderr


def test_an_id_with_the_same_folder_name_sees_nothing(cli, agentx_folder):
    result = cli("memory", "check", cwd=agentx_folder, env={"AGENTX_AGENT_ID": "OPS.AGENT"})
    assert result.stdout == "OPS.AGENT: no notes\n"


def test_a_misspelt_agent_is_not_said_to_have_no_notes(cli, agentx_folder):
    result = cli("memory", "check", "--agent", "ops-agnet", cwd=agentx_folder)
    assert result.returncode == 2 and "The agents are: ops-agent, support-agent." in result.stderr
