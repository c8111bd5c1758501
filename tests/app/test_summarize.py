import json

import pytest

from tests.support.model_server import ModelServer, cut_off
from tests.support.prefect_server import PrefectServer, eventually


def test_a_failed_batch_fails_the_command_and_the_rest_is_kept(agentx, make_workspace):
    with ModelServer({"lines": [{"number": 1, "summary": "A line."}]}) as server:
        server.queue(cut_off())
        root = make_workspace({"a.md": "A.", "b.md": "B."}, {"llm": server.config("openai")}).root
        result = agentx("wiki", "summarize", "--batch", "1", cwd=root)
    assert (result.returncode, result.stdout) == (1, "docs: 2 pages, 1 written, 1 failed\n")
    assert "cut off" in result.stderr


def test_a_dry_run_as_json(agentx, agentx_folder):
    (agentx_folder / ".agentx/wiki/_summaries.json").unlink()
    result = agentx("wiki", "summarize", "--all", "--dry-run", "--json", cwd=agentx_folder)
    same = {"written": 0, "failed": 0, "removed": 0, "mode": "extractive"}
    assert json.loads(result.stdout) == [
        {"agent": "shared", "pages": 1, "due": 1, **same},
        {"agent": "ops-agent", "pages": 5, "due": 0, **same},
        {"agent": "support-agent", "pages": 3, "due": 0, **same},
    ]
    assert not (agentx_folder / ".agentx/wiki/_summaries.json").exists()


@pytest.mark.parametrize("arguments", [["--all"], ["--agent", "ops-agent"], ["--agent", "shared"]])
def test_an_agent_may_summarise_only_its_own_pages(cli, agentx_folder, arguments):
    result = cli("wiki", "summarize", *arguments, cwd=agentx_folder, env={"AGENTX_AGENT_ID": "support-agent"})
    assert result.returncode == 2 and "only its own pages" in result.stderr


def test_on_a_prefect_server_each_batch_is_a_task_run_and_no_page_text_is_stored(
    agentx, make_workspace, tmp_path
):
    reply = {"lines": [{"number": 1, "summary": "On the plum-otter."}]}
    with ModelServer(reply) as model, PrefectServer(tmp_path / "prefect") as server:
        root = make_workspace({"a.md": "plum-otter", "b.md": "B."}, {"llm": model.config("openai")}).root
        result = agentx("wiki", "summarize", "--batch", "1", cwd=root, env={"PREFECT_API_URL": server.url})
        assert (result.stdout, result.stderr) == ("docs: 2 pages, 2 written\n", "")
        [run] = server.filter("flow_runs")
        assert (run["state_type"], run["parameters"]["folder"]) == ("COMPLETED", str(root))
        eventually(
            lambda: [task["name"] for task in server.task_runs(run["id"])].count("summarize 1 page") == 2
        )
        assert b"plum-otter" not in server.everything_stored()
