"""Targets that put a file in a copy of the sample folder, and run the commands that read it."""

import io
import json
import os
import shlex
import shutil
import sys
from collections.abc import Iterable
from contextlib import redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from unittest.mock import patch

from agentx_core.errors import AgentxError
from agentx_core.wiki.folder import Wiki, own_wiki
from agentx_core.workspace import open_workspace
from fuzz.targets import DATA, Harness
from fuzz.texts import HEADERS, MARKDOWN, ROWS

SAMPLE = DATA / "agentx-folder"
PROPOSAL = "2026-10-08-patterns-month-end-freeze-k3x9"
CHAT = [
    {"role": "user", "content": [{"type": "text", "text": "Close the month."}], "timestamp": 1790000000},
    {"role": "assistant", "tool_calls": [{"id": "1", "function": {"name": "sql", "arguments": '{"q": 1}'}}]},
    {"role": "tool", "tool_call_id": "1", "content": "Error: no such table"},
    {"role": "assistant", "content": "It failed.", "usage": {"prompt_tokens": 5, "completion_tokens": 2}},
]


def transcripts(scratch: Path) -> Harness:
    from agentx_core.capture.ingest import ingest

    def check(label: str, data: bytes) -> None:
        wiki = _empty(scratch)
        (scratch / label).write_bytes(data)
        for _ in range(2):  # The second time, it reads on from its bookmark.
            ingest(wiki, [scratch / label], agent="ops").model_dump_json()

    whole = {"id": "c1", "model": "m", "reward": 1, "messages": CHAT}
    chats = (json.dumps(CHAT), json.dumps(whole), "\n".join(map(json.dumps, CHAT)), "# Notes\n\nA decision.")
    seeds = [(file.name, file.read_bytes()) for file in DATA.glob("feeds/**/*.jsonl")]
    names = ("list.json", "whole.json", "lines.jsonl", "notes.md")
    return Harness([*seeds, *zip(names, map(str.encode, chats), strict=True)], check)


def otlp(scratch: Path) -> Harness:
    import gzip

    from google.protobuf.json_format import Parse
    from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
    from starlette.datastructures import Headers

    from agentx_app.daemon.otlp import PROTOBUF, read_request
    from agentx_core.capture.sent import capture_spans

    def check(label: str, data: bytes) -> None:
        kind, _, encoding = label.partition(" ")
        sent = read_request(data, Headers({"content-type": kind, "content-encoding": encoding}), 100_000)
        capture_spans(_empty(scratch), sent, running_as="ops")

    lines = (DATA / "feeds/otlp/traces.jsonl").read_bytes().splitlines()
    packed = [Parse(line, ExportTraceServiceRequest(), True).SerializeToString() for line in lines]
    seeds = [*(("application/json", line) for line in lines), *((PROTOBUF, each) for each in packed)]
    return Harness([*seeds, (f"{PROTOBUF} gzip", gzip.compress(packed[0]))], check)


def hook(scratch: Path) -> Harness:
    """An event, or the transcript that it names. No other transcript is opened, and no process started."""
    from agentx_app.hook import _Hook
    from agentx_core.context.transcript import ends_in, last_summary

    root = _sample(scratch)

    def check(label: str, data: bytes) -> None:
        if label == "transcript":
            ends_in(data, last_summary(data))
            return
        with (
            patch.object(sys, "stdin", io.TextIOWrapper(io.BytesIO(data))),
            patch.multiple(_Hook, _end_after=lambda *_: None, _start_capture=id, _capture=id),
            patch("agentx_core.context.transcript.tail_of", return_value=b""),
            redirect_stdout(io.StringIO()) as printed,
        ):
            try:
                _Hook(["--agent", "ops-agent", "--cwd", str(root)]).run()
            except ValueError as error:
                if "not a hook's JSON" not in str(error):
                    raise
        json.loads(printed.getvalue() or "{}")

    common = {"session_id": "s1", "transcript_path": "t.jsonl", "prompt": "Is the Cloudmere account active?"}
    events = (
        {"hook_event_name": "SessionStart", "source": "compact"},
        {"hook_event_name": "UserPromptSubmit", "agent_id": "a1"},
        {"hook_event_name": "PostToolUseFailure", "tool_name": "Bash", "error": "Exit code 1\nno such file"},
    )
    summary = {"type": "user", "isCompactSummary": True, "message": {"content": [{"text": "So far."}]}}
    seeds = [("event", json.dumps(common | event).encode()) for event in events]
    return Harness([*seeds, ("transcript", json.dumps(summary).encode() + b"\n")], check)


def ledger(scratch: Path) -> Harness:
    return _stored(
        scratch,
        _files("wiki/_facts.json", "wiki/_questions.json"),
        "wiki facts list",
        "wiki facts list --json",
        "wiki facts show f-a8ba377718",
        "wiki questions --status all",
        "approvals list --all",
        "context 'Cloudmere account billing status' --agent ops-agent",
        "wiki facts proposals approve fp-8e68b4925d",
        "wiki facts set --subject 'Harbor Billing' --attribute 'production version' --value 3 --source me",
        "wiki answer 5dfa9010bd17 --dismiss",
    )


def memory(scratch: Path) -> Harness:
    return _stored(
        scratch,
        _files("memory/ops-agent.jsonl", "agent-memory/ops_agent/**/*.md"),
        "memory list --agent ops-agent",
        "memory versions no_friday_releases --agent ops-agent",
        "memory check",
        "memory facts list --all --agent ops-agent",
        "memory facts summary --agent ops-agent",
        "approvals list --all --kind memory",
        "context 'billing report on Friday' --agent ops-agent",
        "memory add no_friday_releases 'Nor Monday.' --append --type feedback --agent ops-agent",
        "memory facts flag-unsourced --apply",
        "memory facts scrub --apply",
    )


def proposals(scratch: Path) -> Harness:
    return _stored(
        scratch,
        _files("wiki/_proposals/*.json", "wiki/_memory-promotions.json"),
        "wiki proposals list --all --json",
        f"wiki proposals show {PROPOSAL}",
        f"approvals show {PROPOSAL}",
        f"wiki proposals approve {PROPOSAL} --force",
        "approvals list --all",
    )


def wiki(scratch: Path) -> Harness:
    """Pages, entries and catalogues, through to the lint and the exported bundle."""
    ops = "wiki/agents/ops-agent"
    seeds = _files("wiki/raw/entries/*-02_*", f"{ops}/_*.json", f"{ops}/graph/_*.json", "wiki/patterns/*.md")
    return _stored(
        scratch,
        [
            *seeds,
            *(("wiki/patterns/refunds.md", HEADERS[0].replace(b"shared\n", b"public\n") + MARKDOWN),) * 3,
        ],
        "wiki status",
        "wiki entries --private",
        "wiki search 'currency refunds' --private",
        "wiki lint --okf",
        "wiki export --okf bundle",
    )


def knowledge(scratch: Path) -> Harness:
    pending = ROWS.replace(b"k_1", b"k_2").replace(b"midnight", b"noon")
    return _stored(
        scratch,
        [
            ("knowledge/facts.toml", ROWS),
            ("knowledge/team/ann.toml", ROWS),
            ("knowledge/inbox.toml", pending),
        ],
        "knowledge search ledger --json",
        "knowledge page app:ledger",
        "knowledge graph --format mermaid",
        "knowledge inbox",
        "approvals approve k_2",
        "knowledge pin k_1",
        "knowledge edit k_1 'The ledger closes at one.'",
        "knowledge add 'The ledger is kept in euros.' --about app:ledger",
    )


def _stored(scratch: Path, seeds: list[tuple[str, bytes]], *commands: str) -> Harness:
    """A label is a path under `.agentx`. No command here calls a model or a source."""
    from typer.main import get_command

    from agentx_app.cli import app

    agentx = get_command(app)

    def check(label: str, data: bytes) -> None:
        root = _sample(scratch)
        (root / ".agentx" / label).parent.mkdir(parents=True, exist_ok=True)
        (root / ".agentx" / label).write_bytes(data)
        os.chdir(root)
        screen = io.TextIOWrapper(io.BytesIO(), "utf-8", "backslashreplace")
        for command in commands:
            with redirect_stdout(screen), redirect_stderr(screen), suppress(AgentxError):
                agentx.main(shlex.split(command), standalone_mode=False)
        screen.seek(0)
        assert "\x1b" not in screen.read(), "an escape reached the terminal"

    return Harness(seeds, check)


def _files(*patterns: str) -> list[tuple[str, bytes]]:
    folder = SAMPLE / ".agentx"
    found: Iterable[Path] = (file for pattern in patterns for file in folder.glob(pattern))
    return [(file.relative_to(folder).as_posix(), file.read_bytes()) for file in found]


def _empty(scratch: Path) -> Wiki:
    shutil.rmtree(root := scratch / "folder", ignore_errors=True)
    root.mkdir()
    (root / "agentx.json").write_text("{}")
    return own_wiki(open_workspace(root))


def _sample(scratch: Path) -> Path:
    """Less its settings, which list sources."""
    root = _empty(scratch).workspace.root
    shutil.copytree(SAMPLE / ".agentx", root / ".agentx", dirs_exist_ok=True)
    return root
