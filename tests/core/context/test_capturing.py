import json
import threading

import pytest

from agentx_core.capture.entries import read_entries
from agentx_core.capture.ingest import ingest
from agentx_core.context.building import build_context
from agentx_core.context.capturing import capture_turn
from agentx_core.context.request import Request
from agentx_core.wiki.folder import own_wiki
from tests.support.context_data import add_fact, add_memory
from tests.support.model_server import ModelServer

REPLY = "The billing tests pass: all 212 of them, against the café's database."


def line(number, role, text, session="s"):
    message = {"id": f"{session}m{number}", "role": role, "content": [{"type": "text", "text": text}]}
    record = {"type": role, "uuid": f"{session}u{number}", "sessionId": session, "parentUuid": None}
    dated = {
        "timestamp": f"2026-09-01T09:00:0{number}.000Z",
        "message": {**message, "stop_reason": "end_turn"},
    }
    return json.dumps(record | dated) + "\n"


@pytest.fixture
def wiki(make_workspace):
    return own_wiki(make_workspace())


def test_a_reply_that_is_not_on_disk_yet_is_waited_for(wiki, tmp_path):
    earlier = line(1, "user", "Run the tests") + line(2, "assistant", REPLY) + line(3, "user", "And again")
    (transcript := tmp_path / "s.jsonl").write_text(earlier + line(4, "assistant", REPLY)[:40])

    def finish():
        with transcript.open("a") as file:
            file.write(line(4, "assistant", REPLY)[40:])

    threading.Timer(0.7, finish).start()
    assert not list(capture_turn(wiki, "ops", transcript, REPLY[-30:]))
    assert [entry.content.split("\n")[0] for entry in read_entries(wiki)] == [
        "User: Run the tests",
        "User: And again",
    ]


def test_a_session_with_no_transcript_is_no_trouble_and_a_wrong_file_is(wiki, tmp_path, monkeypatch):
    monkeypatch.setattr("agentx_core.context.capturing._QUIET_SECONDS", 0)
    transcript = tmp_path / "s.jsonl"
    assert not list(capture_turn(wiki, "ops", transcript))
    transcript.write_text('{"other": 1}\n')
    (trouble,) = capture_turn(wiki, "ops", transcript)
    assert str(transcript) in trouble


def test_what_was_recalled_thirty_times_is_neither_learned_nor_renewed(make_workspace, tmp_path):
    recalled = ["Builds run on pool-b.", "The vendor account status is active."]

    def echo(request):
        found = {"exchange": 1, "keywords": []}
        kinds = zip(recalled, ("task-state", "service"), strict=True)
        return {
            "facts": [{**found, "quote": said, "content": said, "category": kind} for said, kind in kinds]
        }

    with ModelServer(echo) as model:
        wiki = own_wiki(make_workspace(config={"llm": model.config("openai")}))
        root = wiki.workspace.root
        add_fact(root, "vendor account", "status", "active", volatility="account", age=1)
        add_memory(root, "m1", recalled[0], category="task-state", keywords=["builds"], age=6)
        stores = [root / ".agentx/wiki/_facts.json", root / ".agentx/memory/ops.jsonl"]
        before = [path.read_bytes() for path in stores]
        reply = f"Hello! {' '.join(recalled)}"
        for session in map(str, range(30)):
            block = build_context(wiki, Request("ops", "builds, vendor account", session=session)).text
            assert "pool-b" in block and "status: active" in block
            turn = line(1, "user", f"Good morning\n{block}", session) + line(2, "assistant", reply, session)
            (transcript := tmp_path / f"{session}.jsonl").write_text(turn)
        assert ingest(wiki, sorted(tmp_path.glob("*.jsonl")), agent="ops").sessions == 30
        assert not list(capture_turn(wiki, "ops", transcript, reply))
    assert model.requests and not any("stored records" in request.user for request in model.requests)
    assert [path.read_bytes() for path in stores] == before
