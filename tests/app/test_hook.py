"""The hooks as Claude Code runs them: the installed command, in a shell, with its JSON on standard input."""

import json
import os
import subprocess
import sys
import uuid

import pytest

from agentx_core.analytics.store import Store
from agentx_core.analytics.traces import read_tasks
from agentx_core.capture.entries import read_entries
from agentx_core.context.doctor import check_hooks
from agentx_core.context.hook_log import last_success, log_path
from agentx_core.context.wording import SUMMARY_RULE
from agentx_core.memory.status import usable_facts
from agentx_core.text import timestamp
from agentx_core.wiki.folder import own_wiki
from agentx_core.workspace import open_workspace
from tests.support.context_data import PORT_ERROR, add_fact, add_note, add_port_lesson
from tests.support.model_server import ModelServer
from tests.support.prefect_server import eventually

SESSION = "aaaaaaaa-0000-4000-8000-00000000000a"


class Client:
    """Keeps a transcript and fires hooks, from the settings that `connect` wrote."""

    def __init__(self, root):
        self.root, self.transcript = root, root.parent / "transcripts" / f"{SESSION}.jsonl"
        self.settings = json.loads((root / ".claude/settings.local.json").read_text())
        self.command = self.settings["hooks"]["Stop"][0]["hooks"][0]["command"]

    def run(self, command, stdin, env=None):
        env = {**os.environ, **self.settings["env"], **(env or {})}
        result = subprocess.run(
            ["sh", "-c", command], input=stdin, env=env, cwd=self.root, capture_output=True, timeout=60
        )
        assert result.returncode == 0
        return result

    def event(self, name, **fields):
        common = {"session_id": SESSION, "transcript_path": str(self.transcript), "cwd": str(self.root)}
        return json.dumps({**common, "hook_event_name": name, **fields}).encode()

    def fire(self, name, env=None, **fields):
        (group,) = self.settings["hooks"][name]
        result = self.run(group["hooks"][0]["command"], self.event(name, **fields), env)
        self.stderr = result.stderr.decode()
        if not result.stdout:
            return None
        (output,) = json.loads(result.stdout).values()
        assert output["hookEventName"] == name
        given = {
            "type": "hook_additional_context",
            "hookEvent": name,
            "content": [output["additionalContext"]],
        }
        self.write("attachment", attachment=given)
        return output["additionalContext"]

    def write(self, type, file=None, **fields):
        (file := file or self.transcript).parent.mkdir(parents=True, exist_ok=True)
        line = {
            "type": type,
            "uuid": str(uuid.uuid4()),
            "sessionId": SESSION,
            "timestamp": timestamp(),
            **fields,
        }
        with file.open("a") as lines:
            lines.write(json.dumps({"parentUuid": None, "cwd": str(self.root), **line}) + "\n")

    def user(self, content, **fields):
        self.write("user", message={"role": "user", "content": content}, **fields)

    def assistant(self, block, **fields):
        stop = "tool_use" if block["type"] == "tool_use" else "end_turn"
        message = {
            "id": f"msg_{uuid.uuid4().hex}",
            "role": "assistant",
            "content": [block],
            "stop_reason": stop,
        }
        self.write("assistant", message={**message, "model": "m", "usage": {"output_tokens": 9}}, **fields)


@pytest.fixture
def client(tmp_path, cli):
    root = tmp_path / 'it\'s $HOME; `a` "café"'
    (root / "docs").mkdir(parents=True)
    (root / "agentx.json").write_text('{"wiki": {"dir": "docs"}}')
    (root / "json.py").write_text("raise SystemExit(2)")
    assert cli("connect", "claude-code", "--agent", "ops", cwd=root).returncode == 0
    return Client(root)


def extracted(request):
    """A model that takes both what the user said and what the agent was told."""
    said = [("we deploy on Tuesdays only", "Deploys are on Tuesdays only."), ("Builds run on pool-b",) * 2]
    found = {"exchange": 1, "category": "fact", "keywords": []}
    return {"facts": [{**found, "quote": quote, "content": content} for quote, content in said]}


def test_a_whole_session(client):
    root = client.root
    fact, lesson = add_fact(root, "builds", "run on", "pool-b"), add_port_lesson(root)
    note = add_note(root, "currency", "Write the currency code beside every amount", type="feedback")
    prompt = "Start the builds. By the way, we deploy on Tuesdays only."
    reply = "Builds run on pool-b, and all 212 checks pass now that the port is 5433."
    with ModelServer(extracted) as model:
        (root / "agentx.json").write_text(
            json.dumps({"wiki": {"dir": "docs"}, "llm": model.config("openai")})
        )
        start = client.fire("SessionStart", source="startup")
        assert "currency code" in start and "pool-b" not in start

        given = client.fire("UserPromptSubmit", {"PYTHONPROFILEIMPORTTIME": "1"}, prompt=prompt)
        assert "builds · run on: pool-b" in given and "currency" not in given
        loaded = {line.rpartition("|")[2].strip() for line in client.stderr.splitlines()}
        assert "pydantic" in loaded
        assert not loaded & {"prefect", "anthropic", "duckdb", "pyarrow", "httpx", "typer", "asyncio"}
        client.user(f"{prompt}\n{given}")

        call = {"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_use_id": "t1"}
        client.assistant({"type": "tool_use", "id": "t1", "name": "Bash", "input": call["tool_input"]})
        assert client.fire("PostToolUseFailure", **call, error=PORT_ERROR, is_interrupt=True) is None
        assert "port 5433" in client.fire("PostToolUseFailure", **call, error=PORT_ERROR, is_interrupt=False)
        client.user([{"type": "tool_result", "tool_use_id": "t1", "content": PORT_ERROR, "is_error": True}])
        file = client.transcript.with_suffix("") / "subagents/agent-a1.jsonl"
        client.user("Find the port.", file=file, isSidechain=True, agentId="a1")
        client.assistant({"type": "text", "text": "5433"}, file=file, isSidechain=True, agentId="a1")

        assert client.fire("Stop", stop_hook_active=False, last_assistant_message=reply) is None
        client.assistant({"type": "text", "text": reply})
        eventually(lambda: last_success(root, "Capture") or log_path(root).exists())
        assert client.fire("SessionStart", source="resume") is None
        assert Store(open_workspace(root)).database.exists()
        again = client.fire("SessionStart", source="compact")
        assert again != start == again.replace(f"{SUMMARY_RULE.text}\n", "")
        first = last_success(root, "Capture")
        assert client.fire("SessionEnd", reason="prompt_input_exit") is None
        eventually(lambda: last_success(root, "Capture") != first or log_path(root).exists())

    assert not log_path(root).exists(), log_path(root).read_text()
    workspace = open_workspace(root)
    (entry,) = read_entries(own_wiki(workspace))
    assert (entry.agent, entry.content) == ("ops", f"User: {prompt}\n\nAgent: {reply}")
    task, subagent = read_tasks(workspace)
    assert set(task.lessons) == {note, "wiki", fact, lesson} and subagent.parent_task_id == task.task_id
    assert [each.content for each in usable_facts(own_wiki(workspace), "ops")] == [
        "Deploys are on Tuesdays only."
    ]
    assert len(model.requests) == 1 and "agentx-context" not in model.requests[0].user
    assert check_hooks(workspace, root).status == "ok" and os.listdir(root / "docs") == []


def test_the_claims_of_a_summary_are_marked_with_no_model(client):
    client.user("The mail relay is down.", isCompactSummary=True)
    client.user(
        "Summary:\n- The export is half written.\n- The vendor account is past due.", isCompactSummary=True
    )
    client.user([{"type": "tool_result", "content": "x"}], toolUseResult={"isCompactSummary": True})
    given = client.fire("UserPromptSubmit", prompt="Go on")
    assert "- UNVERIFIED, to be checked or asked about: The vendor account is past due.\n" in given
    assert "export" not in given and "relay" not in given


def test_the_output_stays_under_the_clients_cap(client):
    (client.root / "agentx.json").write_text('{"wiki": {"dir": "docs", "context": {"maxTokens": 20000}}}')
    for number in range(30):
        add_note(client.root, f"rule{number}", "A rule", "word 🦦 " * 100, type="feedback")
    assert 9000 < len(client.fire("SessionStart", source="startup").encode("utf-16-le")) / 2 < 10_000


def test_the_agent_that_is_running_gets_no_other_agents_notes(client):
    add_note(client.root, "otter", "The word is plum-otter", type="feedback")
    assert "otter" not in client.fire(
        "UserPromptSubmit", {"AGENTX_AGENT_ID": "dev"}, prompt="plum-otter \ud83e"
    )


@pytest.mark.parametrize("stdin", [b"", b"\xff\0garbage", b"[]", b"[" * 100_000], ids=len)
def test_garbage_is_logged_and_blocks_nothing(client, stdin):
    result = client.run(client.command.removesuffix("|| true"), stdin)
    assert (result.stdout, result.stderr) == (b"", b"")
    assert "not a hook's JSON" in log_path(client.root).read_text()


def test_broken_settings_are_logged_and_block_nothing(client):
    (client.root / "agentx.json").write_text("{,}")
    result = client.run(client.command.removesuffix("|| true"), client.event("UserPromptSubmit", prompt="Hi"))
    assert (result.stdout, result.stderr) == (b"", b"")
    assert "UserPromptSubmit: " in (log := log_path(client.root).read_text()) and "not valid JSON" in log


def test_bad_usage_and_what_is_gone_block_nothing(client):
    bare, event = f"{sys.executable} -P -m agentx_app.hook", client.event("UserPromptSubmit", prompt=7)
    for command in (
        f"{bare} --help --cwd",
        f"{bare} --agent ops --cwd gone",
        f"mkdir gone && cd gone && rmdir ../gone && {bare} --agent ops",
        client.command.replace(sys.executable, "/gone/python"),
        client.command.replace(" -P ", " -P -S "),
        client.command.replace(" -P ", " --unknown "),
    ):
        assert client.run(command, event, {"AGENTX_AGENT_ID": ""}).stdout == b""
    assert not (client.root / "gone").exists()


def test_a_hook_that_hangs_gives_up_by_itself(client):
    env = {**os.environ, "AGENTX_HOOK_DEADLINE_MS": "50"}
    command = ["sh", "-c", client.command.removesuffix("|| true")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, env=env) as process:
        assert process.wait(30) == 0
    assert "gave up after 50 ms" in log_path(client.root).read_text()
