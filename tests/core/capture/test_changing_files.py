"""Files that grow, move and are rewritten, and ingests that are cut short or run at once."""

import json
import os
import shutil
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from agentx_core.capture import keeping
from agentx_core.capture.entries import entries_dir, read_entries
from agentx_core.capture.ingest import ingest
from agentx_core.capture.ledger import ledger_path
from agentx_core.errors import AgentxError
from tests.support.capturing import FEEDS, LONG, chat, exchanges_of, line, result, tasks_of, use, write_lines
from tests.support.children import start_child, status_of

TURN = [line(1, "user", "When do we release?"), line(2, "assistant", LONG)]
MORE = [line(3, "assistant", use("t1")), line(4, "user", result("t1", "ok")), line(5, "assistant", "At 10.")]


def absorb(wiki, entry):
    ledger = wiki.home / "agents" / entry.agent / "_absorbed.json"
    ledger.parent.mkdir(parents=True)
    ledger.write_text(json.dumps({"entries": {entry.id: {"at": "2026-09-02T00:00:00.000Z", "cited": False}}}))


def test_a_turn_that_grows_updates_its_trace_and_its_entry(wiki, tmp_path):
    ingest(wiki, [path := write_lines(tmp_path / "s1.jsonl", TURN)])
    report = ingest(wiki, [write_lines(path, MORE, "a")])
    assert (report.turns, report.model_replies, report.tool_calls, report.entries) == (0, 2, 1, 1)
    (task,), (entry,) = tasks_of(wiki), read_entries(wiki)
    assert (task.turns, len(task.steps)) == (3, 1) and entry.content.endswith("At 10.")
    assert len(exchanges_of(wiki)) == 1


def test_an_absorbed_entry_stays_as_it_was(wiki, tmp_path):
    ingest(wiki, [path := write_lines(tmp_path / "s1.jsonl", TURN)])
    absorb(wiki, entry := read_entries(wiki)[0])
    ingest(wiki, [write_lines(path, MORE, "a")])
    assert read_entries(wiki) == [entry] and tasks_of(wiki)[0].turns == 3


def test_a_running_turn_waits_for_its_reply(wiki, tmp_path):
    ingest(wiki, [path := write_lines(tmp_path / "s1.jsonl", [*TURN, MORE[0]])])
    assert (tasks_of(wiki)[0].status, read_entries(wiki), exchanges_of(wiki)) == ("in-flight", [], [])
    ingest(wiki, [write_lines(path, MORE[1:], "a")])
    assert exchanges_of(wiki)[0].reply.endswith("At 10.")


def test_a_copied_moved_or_truncated_file_adds_and_loses_nothing(wiki, tmp_path):
    ingest(wiki, [path := write_lines(tmp_path / "s1.jsonl", TURN + MORE)])
    before = tasks_of(wiki)
    assert ingest(wiki, [shutil.copy(path, tmp_path / "copy.jsonl")]).sessions == 0
    assert ingest(wiki, [write_lines(path, TURN)]).sessions == 0
    assert ingest(wiki, [path.rename(tmp_path / "moved.jsonl")]).sessions == 0
    assert tasks_of(wiki) == before and len(read_entries(wiki)) == 1


def test_a_rewrite_that_keeps_size_and_time_is_noticed(wiki, tmp_path):
    path = write_lines(tmp_path / "s1.jsonl", [*TURN, line(9, "user", "Thanks")])
    ingest(wiki, [path])
    status = path.stat()
    path.write_text(path.read_text().replace("Tuesdays", "Saturday"))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    ingest(wiki, [path])
    (entry,) = read_entries(wiki)
    assert "Saturday" in entry.content


def test_a_chat_with_no_session_id_grows_without_a_twin(wiki, tmp_path):
    path = tmp_path / "chat.json"
    path.write_text(json.dumps(chat("When?", LONG)))
    ingest(wiki, [path])
    (first,) = tasks_of(wiki)
    path.write_text(json.dumps(chat("When?", LONG, "Who?", LONG), indent=2))
    assert ingest(wiki, [path]).turns == 1
    assert ingest(wiki, [shutil.copy(path, tmp_path / "copy.json")]).sessions == 0
    (task,) = tasks_of(wiki)
    assert (task.task_id, task.started_at, task.dated, task.turns) == (
        first.task_id,
        first.started_at,
        False,
        2,
    )
    assert [entry.content[:10] for entry in read_entries(wiki)] == ["User: When", "User: Who?"]
    path.write_text(json.dumps(chat("When?", "Ask the release manager.")))
    assert ingest(wiki, [path]).tasks == 1


def test_a_note_is_replaced_while_pending_and_new_once_absorbed(wiki, tmp_path):
    def contents_after(text, name="db.md"):
        (tmp_path / name).write_text(text)
        ingest(wiki, [tmp_path / name], agent="ops")
        return sorted(entry.content for entry in read_entries(wiki))

    assert contents_after("Port 1") == contents_after("Port 1\r\n", "copy.txt") == ["Port 1"]
    assert contents_after("Port 2") == ["Port 2"]
    assert contents_after("Port 1") == ["Port 1"]
    absorb(wiki, read_entries(wiki)[0])
    assert contents_after("Port 3") == ["Port 1", "Port 3"]
    assert not read_entries(wiki)[0].private and tasks_of(wiki) == []


@pytest.mark.parametrize("step", ["write_entry", "record_tasks", "enqueue"])
def test_a_full_disk_fails_the_file_and_a_rerun_completes_it(wiki, tmp_path, monkeypatch, step):
    def full(*_, **__):
        raise AgentxError("It cannot be written: No space left on device.")

    path = write_lines(tmp_path / "chats.jsonl", [{"messages": chat("When?", LONG)}])
    with monkeypatch.context() as patched:
        patched.setattr(keeping, step, full)
        report = ingest(wiki, [path])
    assert report.failed and report.tasks == 0
    assert ingest(wiki, [path]).tasks == 1
    assert (len(tasks_of(wiki)), len(read_entries(wiki)), len(exchanges_of(wiki))) == (1, 1, 1)


def test_killed_ingests_lose_and_double_nothing(wiki, tmp_path):
    for n in range(15):
        write_lines(tmp_path / "in" / f"{n}.jsonl", [{"messages": chat(f"Q{n}", LONG, "And?", LONG)}])
    for trial in range(12):
        child = start_child(lambda: ingest(wiki, [tmp_path / "in"]))
        time.sleep(0.01 + trial * 0.006)
        os.kill(child, signal.SIGKILL)
        status_of(child)
    assert not ingest(wiki, [tmp_path / "in"]).failed
    assert (len(tasks_of(wiki, from_store=True)), len(exchanges_of(wiki))) == (15, 30)
    assert len(read_entries(wiki)) == len(list(entries_dir(wiki).glob("*.md"))) == 30


def test_ingests_at_once_count_everything_once(wiki):
    with ThreadPoolExecutor(4) as pool:
        reports = list(pool.map(lambda _: ingest(wiki, [FEEDS]), range(4)))
    assert not any(report.failed for report in reports)
    assert sum(report.tokens for report in reports) == 41250 + 21210 + 4580
    assert len(tasks_of(wiki, from_store=True)) == 8 + 4 + 3


def test_a_damaged_ledger_is_named_and_safe_to_delete(wiki, tmp_path):
    paths = [write_lines(tmp_path / "s1.jsonl", TURN), write_lines(tmp_path / "c.jsonl", [chat("Hi", LONG)])]
    ingest(wiki, paths)
    ledger_path(wiki).write_bytes(b"not a database" * 100)
    with pytest.raises(AgentxError, match=r"ledger\.sqlite is damaged"):
        ingest(wiki, paths)
    ledger_path(wiki).unlink()
    ingest(wiki, paths)
    assert (len(tasks_of(wiki)), len(read_entries(wiki)), len(exchanges_of(wiki))) == (2, 2, 2)
