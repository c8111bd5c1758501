import gzip
import json

import zstandard

from agentx_core.analytics.traces import read_tasks
from agentx_core.capture import entries, notes, records, values
from agentx_core.capture.readers import otlp
from agentx_core.memory import inbox
from agentx_core.wiki.folder import own_wiki
from agentx_core.workspace import open_workspace
from tests.limits.inputs import FAR_BYTES, grow, gzip_bomb, padded, prose, zstd_bomb
from tests.limits.table import trial
from tests.support.capturing import LONG, chat, exchanges_of, line, use, write_lines

TURN = json.dumps(chat("When do releases go out?", LONG)) + "\n"


def tasks(project):
    return list(read_tasks(open_workspace(project.root)))


def fails(project, name, saying, content=None):
    """Ingest names the file, and takes the good one beside it all the same."""
    if content is not None:
        project.write(name, content)
    project.write(f"beside-{name}.txt", f"A note beside {name}.")
    ran = project.run("ingest", name, f"beside-{name}.txt")
    assert ran.status == 1 and saying in ran.out + ran.err and "1 file read" in ran.out, ran


@trial(
    "A transcript's line, or a JSON document over several lines",
    records.MAX_LINE_BYTES,
    lowered={records: {"MAX_LINE_BYTES": 100_000}},
)
def transcript_line(project):
    limit = records.MAX_LINE_BYTES
    document = json.dumps(chat("Is the quay shut?", LONG), indent=1)
    project.write("at.jsonl", padded(TURN.strip(), limit - 1) + "\n")
    project.write("at.json", padded(document, limit))
    assert "2 files read" in project.ok("ingest", "at.jsonl", "at.json")
    saying = f"over the limit of {limit:,} bytes"
    fails(project, "past.jsonl", f"Line 1 is {saying}", padded(TURN.strip(), limit) + "\n")
    fails(project, "past.json", saying, padded(document, limit + 1))
    grow(project.write("far.jsonl", TURN))
    fails(project, "far.jsonl", f"Line 2 is {saying}")
    fails(project, "far.jsonl.zst", f"Line 2 is {saying}", zstd_bomb(b" ", TURN.encode()))
    fails(project, "far.jsonl.gz", f"Line 1 is {saying}", gzip_bomb(FAR_BYTES))


@trial(
    "A gzip or zstd transcript, once unpacked",
    records.MAX_UNPACKED_BYTES,
    records._MAX_RATIO,
    records.MAX_UNPACKED_LINES,
    lowered={records: {"MAX_UNPACKED_BYTES": 2_000_000, "MAX_UNPACKED_LINES": 2000}},
)
def packed_transcript(project):
    saying = "holds. If it is one, unpack it and ingest that."
    size, lines = records.MAX_UNPACKED_BYTES // 10, records.MAX_UNPACKED_LINES
    long_lines = zstandard.compress(padded(TURN.strip(), size - 1).encode() + b"\n") * 10
    project.write("long.jsonl.zst", long_lines)
    project.write("many.jsonl.gz", gzip.compress(TURN.encode() + b"\n" * (lines - 1)))
    assert "2 files read" in project.ok("ingest", "long.jsonl.zst", "many.jsonl.gz")
    fails(project, "longer.jsonl.zst", saying, long_lines + zstandard.compress(b"\n"))
    fails(project, "more.jsonl.gz", saying, gzip.compress(TURN.encode() + b"\n" * lines))

    # A file that is large itself may pass both.
    records.MAX_UNPACKED_BYTES = records.MAX_UNPACKED_LINES = 1
    project.write("ordinary.jsonl.gz", gzip.compress(TURN.encode() * 20))
    project.ok("ingest", "ordinary.jsonl.gz")


@trial("A text file given to `ingest`", notes.MAX_NOTE_BYTES)
def note_file(project):
    limit = notes.MAX_NOTE_BYTES
    project.write("at.txt", prose(limit))
    project.ok("ingest", "at.txt")
    assert prose(limit) in next(project.root.rglob("raw/entries/*.md")).read_text()
    fails(project, "past.txt", f"over the limit of {limit:,} bytes for its kind. Split it.", prose(limit + 1))


@trial("A raw entry's file", entries.MAX_ENTRY_BYTES)
def raw_entry(project):
    limit = entries.MAX_ENTRY_BYTES
    project.write("a.txt", prose(100))
    project.ok("ingest", "a.txt")
    (file,) = project.root.rglob("raw/entries/*.md")
    file.write_text(padded(file.read_text(), limit))
    assert "quay" in project.ok("wiki", "entries")
    file.write_text(padded(file.read_text(), limit + 1))
    assert f"over the limit of {limit:,} bytes" in project.run("wiki", "entries").err
    grow(file)
    assert f"over the limit of {limit:,} bytes" in project.run("wiki", "entries").err


@trial("A captured message; a tool's input or result", values.MAX_SAID_CHARS, values.MAX_STEP_CHARS)
def captured_text(project):
    said, step, http = values.MAX_SAID_CHARS, values.MAX_STEP_CHARS, project.http()
    for more in (0, 1):
        steps = [{"tool": "ls", "output": prose(step + more)}]
        turn = {"id": more, "user": "Is the quay shut?", "reply": prose(said + more), "steps": steps}
        assert http.post("/api/turns", json=turn).is_success
    whole, cut = sorted((task.steps[0].output for task in tasks(project)), key=lambda text: "…" in text)
    assert whole == prose(step) and len(cut) <= step and " … " in cut and cut[-50:] == prose(step + 1)[-50:]
    stored = [path.read_text() for path in project.root.rglob("raw/entries/*.md")]
    whole, cut = sorted(stored, key=lambda text: "…" in text)
    assert prose(said) in whole and " … " in cut and prose(said + 1)[-50:] in cut


@trial(
    "A captured task",
    values.MAX_CALLS,
    otlp.MAX_SPANS,
    lowered={values: {"MAX_CALLS": 10}, otlp: {"MAX_SPANS": 20}},
)
def captured_task(project):
    def span(trace, number):
        attributes = [
            {"key": "gen_ai.operation.name", "value": {"stringValue": "chat"}},
            {"key": "gen_ai.usage.input_tokens", "value": {"intValue": "1"}},
        ]
        return {"traceId": f"{trace + 1:032x}", "spanId": f"{number + 1:016x}", "attributes": attributes}

    for more in (0, 1):
        calls = [call for n in range(values.MAX_CALLS + more) for call in use(f"call-{n}")]
        turn = [line(1, "user", "List them.", f"s{more}"), line(2, "assistant", calls, f"s{more}")]
        write_lines(project.root / "in" / f"calls-{more}.jsonl", turn)
        spans = [span(more, n) for n in range(otlp.MAX_SPANS + more)]
        project.write(
            f"in/spans-{more}.json", json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]})
        )
    ran = project.run("ingest", "in")
    assert (ran.out + ran.err).count("1 trace in part") == 1
    assert not project.full or "later ones are left out" in ran.err
    stored = tasks(project)
    assert [len(task.steps) for task in stored if task.steps] == [values.MAX_CALLS] * 2
    assert [task.input_tokens for task in stored if not task.steps] == [otlp.MAX_SPANS] * 2


@trial(
    "Turns that wait for their memory facts",
    inbox.MAX_WAITING,
    inbox.MAX_CHARS["turn"],
    lowered={inbox: {"MAX_WAITING": 5}},
)
def waiting_turns(project):
    limit, size = inbox.MAX_WAITING, inbox.MAX_CHARS["turn"]
    write_lines(project.root / "at.jsonl", [chat(f"Is quay {n} shut?", prose(size)) for n in range(limit)])
    assert "dropped" not in project.run("ingest", "at.jsonl").err
    write_lines(project.root / "past.jsonl", [chat("Is the last quay shut?", prose(size + 1))])
    assert "so it dropped 1 turn" in project.run("ingest", "past.jsonl").err
    replies = [each.reply for each in exchanges_of(own_wiki(open_workspace(project.root)))]
    assert len(replies) == limit and replies.count(prose(size)) == limit - 1
    assert prose(size + 1) not in replies
    assert len(list(project.root.rglob("raw/entries/*.md"))) == limit + 1
