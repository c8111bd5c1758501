import json
import random
import time
from functools import partial

import pytest

from agentx_core.errors import AgentxError, Conflict
from agentx_core.files import draft_of
from agentx_core.memory import review
from agentx_core.memory.adding import add_facts
from agentx_core.memory.fact_file import agents_with_facts
from agentx_core.memory.places import facts_dir
from agentx_core.memory.status import usable_facts
from agentx_core.memory.sweeps import scrub
from agentx_core.review.deciding import AlreadyDecided, decision_by
from agentx_core.wiki.folder import own_wiki
from agentx_models.memory import MemoryFact
from tests.support.children import REFUSED, all_at_once, killed_after, on_a_full_disk
from tests.support.remembering import (
    SECRET,
    files_holding,
    rows_of,
    stored,
    write_facts,
)


@pytest.fixture
def wiki(make_workspace):
    return own_wiki(make_workspace())


def add(wiki, *rows, agent="ops"):
    return add_facts(wiki, agent, [MemoryFact.model_validate({**row, "agentId": agent}) for row in rows])


def approve(wiki, id, **more):
    return review.approve(wiki, review.find(wiki, id), decision_by(wiki.workspace, "mira", **more))


def test_only_trusted_or_approved_facts_are_used(wiki):
    write_facts(
        wiki,
        "ops",
        [
            stored("peer", "A.", channel="slack@node-2"),
            stored("approved", "B.", channel="web-chat", review="approved"),
            stored("unreviewed", "C.", channel="web-chat"),
            stored("odd", "D.", review="Approved?"),
            stored("rejected", "E.", review="rejected"),
            stored("old", "F.", category="task-state", createdAt="2026-01-01T00:00:00.000Z"),
            stored("secret", SECRET),
            {"id": "nowhere", "content": "G."},
        ],
    )
    assert [fact.id for fact in usable_facts(wiki, "ops")] == ["peer", "approved"]
    assert [item.id for item in review.items(wiki)] == ["unreviewed", "odd", "nowhere"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_unknown_keys_and_unreadable_lines_survive_a_rewrite(wiki, encoding):
    held = stored("h", "Café Yasmine moved.", channel="web-chat", extra={"a": None}, mine=None)
    others = ['{"id": "torn", "cont', "[1]", json.dumps(stored("u", "Zürich is first."), ensure_ascii=False)]
    path = write_facts(wiki, "ops", [])
    path.write_bytes("\r\n".join([json.dumps(held, ensure_ascii=False), "", *others]).encode(encoding))

    approve(wiki, "h", reason="I rang them")

    first, *rest = path.read_bytes().splitlines()
    assert json.loads(first).items() >= {**held, "review": "approved", "reviewedBy": "mira"}.items()
    assert rest == [line.encode("cp1252" if encoding == "cp1252" else "utf-8") for line in others]
    assert [fact.content for fact in usable_facts(wiki, "ops")] == ["Café Yasmine moved.", "Zürich is first."]


@pytest.mark.parametrize(("trusted", "total"), [(100, 200), (200, 223)])
def test_a_flood_displaces_only_itself(wiki, trusted, total):
    kept = [stored(f"r{n}", f"Lie {n}.", channel="web-chat", review="rejected") for n in range(3)]
    kept += [stored("visitor", "We moved.", channel="web-chat", chat="other")]
    kept += [stored(f"t{n}", f"Truth {n}.") for n in range(trusted)]
    write_facts(wiki, "ops", kept)
    add(wiki, *(stored(f"f{n}", f"Spam {n}.", channel="web-chat") for n in range(300)))
    rows = rows_of(wiki, "ops")
    assert rows[: len(kept)] == kept and len(rows) == total and rows[-1]["id"] == "f299"


def test_past_200_the_longest_unused_go_but_not_an_approved_one(wiki):
    old = {"createdAt": "2026-01-01T00:00:00.000Z"}
    rows = [stored(0, "A.", review="approved", **old), stored(1, "B.", lastAccessed="2026-06-01", **old)]
    write_facts(wiki, "ops", rows + [stored(n, f"Truth {n}.", **old) for n in range(2, 200)])
    add(wiki, stored("new", "News."))
    assert [row["id"] for row in rows_of(wiki, "ops")] == ["0", "1", *map(str, range(3, 200)), "new"]


def test_any_agent_id_gets_a_file_of_its_own(wiki):
    agents = ["ops-a", "ops_a", "../up", "a/b", "a%2Fb", "дежурный", "経理" * 60, "経理" * 61]
    for agent in agents:
        add(wiki, stored(1, f"I am {agent}."), agent=agent)
    assert agents_with_facts(wiki) == sorted(agents) and len(list(facts_dir(wiki).iterdir())) == len(agents)
    assert all([fact.content for fact in usable_facts(wiki, a)] == [f"I am {a}."] for a in agents)


def test_a_decision_is_made_once_on_the_text_that_was_shown(wiki):
    write_facts(wiki, "ops", [stored("h", "Shown.", channel="web-chat")])
    (item,) = review.items(wiki)
    write_facts(wiki, "ops", [stored("h", "Swapped text.", channel="web-chat")])
    with pytest.raises(Conflict):
        review.approve(wiki, item, decision_by(wiki.workspace))
    with pytest.raises(AgentxError, match="password"):
        approve(wiki, "h", text=SECRET)

    approve(wiki, "h", text="Edited.")
    assert [fact.content for fact in usable_facts(wiki, "ops")] == ["Edited."]
    assert add(wiki, stored("again", "Swapped text.", channel="web-chat")) == []
    with pytest.raises(AlreadyDecided, match="approved by mira"):
        review.reject(wiki, item, decision_by(wiki.workspace))
    review.reject(wiki, item, decision_by(wiki.workspace, force=True))
    assert [each.status for each in review.items(wiki, everything=True)] == ["rejected"]


def test_scrub_leaves_no_secret_in_any_line_or_backup(wiki):
    clean = stored("ok", "Rotate the token monthly.", keywords=["password", "rotation-policy"])
    rows = [
        clean,
        stored(1, f"Use {SECRET}", keywords=["made-up-pw9"]),
        stored(2, "made-up-pw9", category="secret"),
    ]
    path = write_facts(wiki, "ops", [*rows, stored(3, "Fine.", extra={"note": SECRET})])
    path.write_text(path.read_text() + f'{{"keywords": [], "content": "torn {SECRET}')
    (path.parent / ".ops.jsonl.0123456789ab.tmp").write_bytes(path.read_bytes())
    (path.parent / "_backup").mkdir()
    (path.parent / "_backup/gone.2026-01-01T00-00-00-000Z.jsonl").write_bytes(path.read_bytes())

    report = scrub(wiki, apply=True)

    assert (report.count, len(report.old_backups)) == (4, 1) and "made-up-pw9" not in str(report)
    assert rows_of(wiki, "ops") == [clean] and files_holding(wiki.workspace.root, "made-up-pw9") == []
    assert len(files_holding(path.parent / "_backup", "db.example")) == 2
    assert scrub(wiki).to_json() == {"applied": False, "count": 0, "agents": [], "oldBackups": []}


def test_scrub_removes_a_killed_writers_copy_whatever_the_agent_is_called(wiki):
    path, other = (write_facts(wiki, "a" * 60 + end, [stored(1, SECRET)]) for end in "12")
    left, being_written = draft_of(path), draft_of(other)
    left.write_text(SECRET), being_written.touch()
    scrub(wiki, path.stem, apply=True)
    assert not left.exists() and being_written.exists()


def test_writers_at_once_lose_nothing(wiki):
    write_facts(wiki, "ops", [stored(f"h{n}", f"Claim {n}.", channel="web-chat") for n in range(8)])

    def work(writer):
        for number in range(5):
            add(wiki, stored(f"{writer}.{number}", f"Writer {writer} says {number}."))
        approve(wiki, f"h{writer}")

    assert all_at_once(partial(work, writer) for writer in range(8)) == [0] * 8
    assert len(usable_facts(wiki, "ops")) == 48


def test_a_kill_during_approve_tears_nothing(wiki):
    rows = [stored(n, f"Claim {n}.", channel="web-chat") for n in range(2)]

    def approve_all():
        for item in review.items(wiki):
            review.approve(wiki, item, decision_by(wiki.workspace))

    write_facts(wiki, "ops", rows), approve_all(), write_facts(wiki, "ops", rows)
    started = time.monotonic()
    approve_all()
    takes, chance = time.monotonic() - started, random.Random(5)
    decided = set()
    for _ in range(100):
        write_facts(wiki, "ops", rows)
        killed_after(chance.uniform(0, 2 * takes), approve_all)
        after = rows_of(wiki, "ops")
        assert [row["content"] for row in after] == [row["content"] for row in rows]
        assert all(("review" in row) == ("reviewedBy" in row) for row in after)
        decided.add(sum("review" in row for row in after))
        approve_all()
        assert len(usable_facts(wiki, "ops")) == 2
    assert len(decided) > 1, "Every kill fell at the same point."


def test_a_full_disk_changes_nothing(wiki):
    path = write_facts(wiki, "ops", [stored("h", "Claim.", channel="web-chat"), stored("s", SECRET)])
    before = path.read_bytes()
    for work in (
        lambda: approve(wiki, "h"),
        lambda: scrub(wiki, apply=True),
        lambda: add(wiki, stored(1, "A.")),
    ):
        assert on_a_full_disk(work, 100) == REFUSED
        assert path.read_bytes() == before and not list(path.parent.rglob("*.tmp"))
