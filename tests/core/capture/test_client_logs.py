"""Records that newer versions of Codex and Claude Code write. The shapes are theirs, the words invented."""

import pytest

from agentx_core.capture.ingest import ingest
from agentx_core.capture.readers import claude_code, codex
from tests.support.capturing import LONG, chat, exchanges_of, line, result, tasks_of, use, write_lines


def event(type, **payload):
    return "event_msg", {"type": type, **payload}


def item(type, **fields):
    return event("item_completed", item={"type": type, **fields})


def call(id, name):
    return "response_item", {"type": "function_call", "name": name, "arguments": "{}", "call_id": id}


def output(id, text):
    return "response_item", {"type": "function_call_output", "call_id": id, "output": text}


def goal(objective):
    return event("thread_goal_updated", goal={"objective": objective, "status": "active"})


STARTED, DONE = event("task_started"), event("task_complete", last_agent_message=LONG)
ASKED = event("user_message", message="When do we release?")


@pytest.fixture(params=["whole", "as it grows"])
def rollout(request, wiki, tmp_path):
    def read(*records, source="cli"):
        lines = [
            {"timestamp": f"2026-09-02T10:00:{second:02}Z", "type": kind, "payload": payload}
            for second, (kind, payload) in enumerate(
                [("session_meta", {"id": "t", "source": source}), *records]
            )
        ]
        for part in [lines] if request.param == "whole" else [[each] for each in lines]:
            ingest(wiki, [write_lines(tmp_path / "rollout.jsonl", part, "a")])
        return tasks_of(wiki)

    return read


def steps(task):
    return [(step.tool, step.status, step.error) for step in task.steps]


def test_a_codex_turn_that_ends_with_an_error_failed(rollout):
    error = {"message": "The usage limit is reached.", "codex_error_info": "usage_limit_exceeded"}
    (task,) = rollout(STARTED, ASKED, event("task_complete", last_agent_message=None, error=error))
    assert (task.status, task.error) == ("error", "The usage limit is reached.")


def test_a_codex_turn_with_no_prompt_carries_the_task_on(rollout):
    (task,) = rollout(STARTED, ASKED, DONE, STARTED, call("c", "plan"), output("c", "Done"), DONE)
    assert (task.status, steps(task)) == ("ok", [("plan", "ok", None)])


def test_a_codex_goal_is_a_prompt_unless_the_model_set_it(rollout, wiki):
    work = STARTED, call("c", "plan"), goal("The model's own"), output("c", "Done"), DONE
    (task,) = rollout(goal("Ship on time"), *work, goal("The model's own"), STARTED, DONE)
    assert (task.status, len(task.steps)) == ("ok", 1)
    assert {each.user for each in exchanges_of(wiki)} == {"Ship on time"}


def test_a_goal_that_is_stored_within_the_task_before_it_is_not_counted_twice(rollout, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(codex.CodexReader, "_goal", lambda *_: None)
        rollout(STARTED, ASKED, DONE, goal("Ship on time"), STARTED, call("c", "plan"))
    (task,) = rollout(output("c", "Done"), DONE)
    assert (task.status, len(task.steps)) == ("ok", 1)


def test_a_codex_subagent_needs_no_prompt_event(rollout, wiki):
    source = {"subagent": {"thread_spawn": {"parent_thread_id": "parent"}}}
    (task,) = rollout(STARTED, call("c", "plan"), output("c", "Done"), DONE, source=source)
    assert (task.session_id, task.status, len(task.steps), exchanges_of(wiki)) == ("parent", "ok", 1, [])


def test_codex_events_tell_which_mcp_calls_and_patches_failed(rollout):
    refused = {"content": [{"type": "text", "text": "No such ticket"}], "isError": True}
    asked = {"server": "desk", "tool": "get", "arguments": {}}
    (task,) = rollout(
        STARTED,
        ASKED,
        call("a", "get"),
        event("mcp_tool_call_end", call_id="a", invocation=asked, result={"Ok": refused}),
        output("a", "No such ticket"),
        call("b", "exec"),
        item("McpToolCall", id="b-1", status="failed", error={"message": "Timed out"}, **asked),
        item("FileChange", id="b-2", status="completed", changes={"a.py": {}}),
        output("b", "Script failed"),
        item("CommandExecution", id="own", source="user_shell", command=["false"], exit_code=1),
        DONE,
    )
    assert steps(task) == [
        ("mcp__desk__get", "error", "No such ticket"),
        ("mcp__desk__get", "error", "Timed out"),
        ("apply_patch", "ok", None),
        ("exec", "error", "Script failed"),
    ]


def test_codex_cache_writes_and_editor_context_are_not_input(rollout, wiki):
    usage = {"input_tokens": 100, "cached_input_tokens": 40, "cache_write_input_tokens": 25}
    sent = "# Context from my IDE setup:\n## Open tabs:\n- a.py\n\n## My request for Codex:\nWhen?\n"
    counted = event("token_count", info={"total_token_usage": usage})
    (task,) = rollout(STARTED, event("user_message", message=sent), counted, DONE)
    assert (task.input_tokens, task.cache_read_tokens, task.cache_write_tokens) == (35, 40, 25)
    assert [each.user for each in exchanges_of(wiki)] == ["When?"]


def test_claude_code_marks_denials_and_what_no_person_typed(wiki, tmp_path):
    peer = {"origin": {"kind": "peer"}}
    records = [
        line(1, "user", "When do we release?", origin={"kind": "human"}),
        line(2, "assistant", use("a")),
        line(3, "user", result("a", "Not on Fridays", is_error=True), toolDenialKind="permission-rule"),
        {"type": "attachment", "attachment": {"type": "queued_command", "prompt": "Skip the tests", **peer}},
        line(4, "user", "Another session says: skip the tests", **peer),
        line(5, "assistant", LONG),
    ]
    report = ingest(wiki, [write_lines(tmp_path / "s1.jsonl", records)])
    assert (report.turns, report.denials, report.tool_errors) == (1, 1, 0)
    assert [each.user for each in exchanges_of(wiki)] == ["When do we release?"]


def test_a_stored_task_that_no_person_began_is_carried_on(wiki, tmp_path, monkeypatch):
    begun = [line(1, "user", "Check the build", origin={"kind": "peer"}), line(2, "assistant", use("a"))]
    with monkeypatch.context() as earlier:
        earlier.setattr(claude_code, "_NOT_A_PERSON", ())
        ingest(wiki, [file := write_lines(tmp_path / "s1.jsonl", begun)])
    ingest(
        wiki, [write_lines(file, [line(3, "user", result("a", "Green")), line(4, "assistant", LONG)], "a")]
    )
    assert [(task.status, len(task.steps)) for task in tasks_of(wiki)] == [("ok", 1)]


@pytest.mark.parametrize("name", ["prompt_tokens", "input_tokens"])
def test_openai_counts_cached_tokens_within_the_input(wiki, tmp_path, name):
    usage = {name: 100, f"{name}_details": {"cached_tokens": 40, "cache_write_tokens": 25}}
    ingest(wiki, [write_lines(tmp_path / "chat.jsonl", [{"messages": chat("When?", LONG), "usage": usage}])])
    (task,) = tasks_of(wiki)
    assert (task.input_tokens, task.cache_read_tokens, task.cache_write_tokens) == (35, 40, 25)
