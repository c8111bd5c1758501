"""What must hold of a folder after everything ran at once, read from its files and not through our code."""

import json
import re
import sqlite3
import subprocess
import tomllib
import traceback
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

AGENT = "ops-agent"
PAGES = f".agentx/wiki/agents/{AGENT}/graph"
CRATE = re.compile(r"(Depot \w+) holds crate c\d+ on its upper shelf, by the door\.")
_NOTES = ".agentx/agent-memory/ops_agent"
_COPY = ".agentx/wiki/agents/crane/graph/places/dock.md"
_TEAM = ".agentx/knowledge/team"
_TASKS = ".agentx/analytics/months/tasks"


@dataclass
class Written:
    hub: Path
    """The team's bare repository."""
    team_fact: str = "The tide tables are in the blue binder."
    pulled: list[str] = field(default_factory=list)
    """One sentence for each of the peer's entries. The peer's page has them all."""
    marks: dict[str, bool] = field(default_factory=dict)
    """The word that each small write carries, and whether the write was acknowledged."""
    crates: list[str] = field(default_factory=list)
    """One sentence for each conversation."""
    repairs: list[str] = field(default_factory=list)
    approved: list[str] = field(default_factory=list)
    queue: list[dict[str, Any]] = field(default_factory=list)

    def summary(self) -> str:
        return (
            f"{sum(self.marks.values())} acknowledged writes, {len(self.crates)} conversations, "
            f"{len(self.pulled)} entries of a peer and {len(self.approved)} approvals to find"
        )


def faults_in(root: Path, written: Written, *, finished: bool) -> list[str]:
    """Before the work is finished, only nothing may be torn and no acknowledged write lost."""
    faults = list(_torn(root))
    for check in (_writes, _entries, _traces, _proposals, _mesh, _team) if finished else (_writes,):
        try:
            faults += check(root, written)
        except (OSError, ValueError) as error:
            faults.append(f"Unreadable: {error!r}")
    return faults + list(_not_agentx(root, finished))


def _torn(root: Path) -> Iterator[str]:
    import pyarrow.parquet

    readers: dict[str, Callable[[Path], object]] = {
        ".json": lambda file: json.loads(file.read_text()),
        ".jsonl": lambda file: [json.loads(line) for line in file.read_text().split("\n") if line],
        ".toml": lambda file: tomllib.loads(file.read_text()),
        ".parquet": lambda file: pyarrow.parquet.ParquetFile(file).read(use_threads=False),
        ".sqlite": _check_database,
    }
    # The spool may hold a row that a full disk cut short. No reader takes it, and `_traces` counts the rest.
    for file in root.rglob("*"):
        if file.suffix in readers and not {"cache", "staging", "spool"} & set(file.relative_to(root).parts):
            try:
                readers[file.suffix](file)
            except Exception as error:
                yield f"Torn: {file.relative_to(root)}: {error!r}"


def _check_database(file: Path) -> None:
    with closing(sqlite3.connect(file)) as database:
        if (verdict := database.execute("PRAGMA integrity_check").fetchone()[0]) != "ok":
            raise ValueError(verdict)


def _not_agentx(root: Path, finished: bool) -> Iterator[str]:
    from tests.support import agentx_reader

    try:
        agentx_reader.check_folder(root / ".agentx/wiki", catalogs=finished)
    except Exception as error:
        yield f"Not AgentX's format: {error!r} at `{traceback.extract_tb(error.__traceback__)[-1].line}`"


def _text(files: Iterable[Path]) -> str:
    return "\n".join(file.read_text() for file in files)


def _once(what: str, times: int, *, is_owed: bool = True) -> Iterator[str]:
    if times > 1 or (is_owed and not times):
        yield f"{'Doubled' if times else 'Lost'}: {what}"


def _writes(root: Path, written: Written) -> Iterator[str]:
    facts = json.loads((root / ".agentx/wiki/_facts.json").read_text())["facts"]
    found = Counter(fact["value"] for fact in facts)
    found.update(re.findall(r"(?m)^(?:Oil the winch|Seen) (\w+)", _text((root / _NOTES).glob("[a-z]*.md"))))
    found.update(re.findall(r"/var/log/(\w+)", _text(root.glob(".agentx/knowledge/facts.toml"))))
    index = (root / _NOTES / "MEMORY.md").read_text()
    for mark, is_acknowledged in written.marks.items():
        yield from _once(mark, found[mark], is_owed=is_acknowledged)
        if mark.startswith("note"):
            yield from _once(f"{mark} in MEMORY.md", index.count(f"**{mark}**"), is_owed=is_acknowledged)


def _entries(root: Path, written: Written) -> Iterator[str]:
    from tests.support import agentx_reader

    entries = _text(root.glob(".agentx/wiki/raw/entries/*.md"))
    pages = _text((root / PAGES).glob("[a-z]*/*.md"))
    for sentence in written.crates:
        yield from _once(f"the entry of {sentence}", entries.count(sentence))
        yield from _once(f"on a page, {sentence}", pages.count(sentence))
    yield from (f"Not absorbed: {id}" for id in agentx_reader.pending(root / ".agentx/wiki", AGENT))


def _traces(root: Path, written: Written) -> Iterator[str]:
    import pyarrow.parquet

    files = (pyarrow.parquet.ParquetFile(file) for file in (root / _TASKS).glob("*.parquet"))
    rows = [row for file in files for row in file.read(use_threads=False).to_pylist()]
    sessions = Counter(row["session_id"] for row in rows)
    for number in range(len(written.crates)):
        yield from _once(f"the trace of chat-{number}", sessions[f"chat-{number}"])


def _proposals(root: Path, written: Written) -> Iterator[str]:
    ours = [item for item in written.queue if item["kind"] in ("page", "lesson", "repair")]
    for (kind, title, _), times in Counter((i["kind"], i["title"], i.get("target")) for i in ours).items():
        yield from _once(f"the {kind} proposal {title}", times)
    yield from (f"Still waiting: {item['id']}" for item in ours if item["status"] == "pending")
    approved = {item["id"] for item in ours if item["status"] == "approved"}
    yield from (f"Lost: the approval of {id}" for id in written.approved if id not in approved)
    lessons = _text(root.glob(".agentx/wiki/patterns/*.md"))
    for mark in re.findall(r"winch (\w+)", _text((root / _NOTES).glob("feedback_*.md"))):
        yield from _once(f"the lesson of {mark}", lessons.count(f"winch {mark} "))
    for path in written.repairs:
        yield from _once(f"the repair of {path}", (root / PAGES / path).read_text().count("is closed"))
        versions = list((root / PAGES / "_versions" / path).with_suffix("").glob("*.md"))
        yield from _once(f"the earlier version of {path}", len(versions))


def _mesh(root: Path, written: Written) -> Iterator[str]:
    entries, copy = _text(root.glob(".agentx/wiki/raw/entries/*.md")), (root / _COPY).read_text()
    for sentence in written.pulled:
        yield from _once(f"the peer's entry {sentence}", entries.count(sentence))
        yield from _once(f"in the copy, {sentence}", copy.count(sentence))


def _team(root: Path, written: Written) -> Iterator[str]:
    def git(*arguments: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(["git", "-C", written.hub, *arguments], capture_output=True, text=True)

    if (checked := git("fsck")).returncode:
        yield f"Torn: the team's repository: {checked.stderr}"
    lane = tomllib.loads(git("show", "contrib/harbor:facts/harbor.toml").stdout)
    pushed = Counter(fact["text"].rpartition("/")[2] for fact in lane.get("fact", []))
    for mark, is_acknowledged in written.marks.items():
        if mark.startswith("knowledge"):
            yield from _once(f"the push of {mark}", pushed[mark], is_owed=is_acknowledged)
    yield from _once("the team's fact", _text((root / _TEAM).glob("*.toml")).count(written.team_fact))


def missed_damage(root: Path, written: Written) -> list[str]:
    """Damage a sound folder, one file at a time, and name each damage that the checks do not."""
    crate = written.crates[0].encode()
    page = next(file for file in (root / PAGES).glob("[a-z]*/*.md") if crate in file.read_bytes())
    entry = next(file for file in root.glob(".agentx/wiki/raw/entries/*.md") if crate in file.read_bytes())
    month = max((root / _TASKS).glob("*.parquet"))
    facts, repaired = root / ".agentx/wiki/_facts.json", root / PAGES / written.repairs[0]
    damages = [
        ("Torn", facts, facts.read_bytes()[:-20]),
        ("Lost: fact", facts, b'{"facts": []}'),
        ("Doubled: on a page", page, page.read_bytes() + crate),
        ("Lost: the entry", entry, entry.read_bytes().replace(crate, b"")),
        ("Doubled: the trace", month.with_stem("copy"), month.read_bytes()),
        ("Lost: the repair", repaired, repaired.read_bytes().replace(b"is closed", b"is open")),
        ("Doubled: in the copy", root / _COPY, (root / _COPY).read_bytes() + written.pulled[0].encode()),
        ("Lost: the team's fact", root / _TEAM / "dock.toml", b""),
        (
            "Lost: the push",
            written.hub / "refs/heads/contrib/harbor",
            (written.hub / "refs/heads/main").read_bytes(),
        ),
        ("Not AgentX's", page, page.read_bytes()[4:]),
    ]
    missed = []
    for expected, file, data in damages:
        before = file.read_bytes() if file.exists() else None
        file.write_bytes(data)
        if not any(fault.startswith(expected) for fault in faults_in(root, written, finished=True)):
            missed.append(f"The checks missed a planted damage ({expected})")
        file.unlink() if before is None else file.write_bytes(before)
    print(f"{len(damages) - len(missed)} of {len(damages)} planted damages were found")
    return missed
