import asyncio
import json
from datetime import datetime, timedelta
from functools import partial

import pytest

from agentx_core.context.echo import CLOSING, OPENING
from agentx_core.context.given import record_given
from agentx_core.errors import AgentxError
from agentx_core.facts.ledger import set_fact
from agentx_core.llm.model import open_model
from agentx_core.memory import extraction, inbox, review
from agentx_core.memory.authorship import Author
from agentx_core.memory.note_writing import save_note
from agentx_core.memory.status import is_unverified, usable_facts
from agentx_core.review.deciding import decision_by
from agentx_core.wiki.folder import own_wiki
from agentx_models.memory import NoteDraft
from tests.support.children import REFUSED, all_at_once, on_a_full_disk
from tests.support.fact_ledgers import days_ago
from tests.support.model_server import ModelServer, cut_off, rate_limited
from tests.support.remembering import (
    SECRET,
    every_line,
    files_holding,
    found,
    rows_of,
    stored,
    turn,
    write_facts,
)


@pytest.fixture(scope="module")
def running():
    with ModelServer() as server:
        yield server


@pytest.fixture
def server(running):
    running.script, running.delay = every_line, 0
    running.requests.clear()
    return running


@pytest.fixture
def wiki(make_workspace, server):
    return own_wiki(make_workspace(config={"llm": server.config("openai")}))


def learn(wiki, *exchanges, limit=None):
    inbox.enqueue(wiki, exchanges)
    return asyncio.run(extraction.extract_as_asked(wiki, None, limit))


def contents(wiki):
    return [fact.content for fact in usable_facts(wiki, "ops")]


def proposals(wiki):
    file = wiki.home / "_facts.json"
    return json.loads(file.read_text())["proposals"] if file.exists() else []


def test_a_turn_becomes_a_fact_in_agentx_format_once(wiki, server):
    server.queue({"facts": [found("Deploys happen on Tuesdays."), found("Deploys happen on Mondays.")]})
    said = turn(1, "Deploys happen on Tuesdays. Plum otter.", channel="slack", sender="mira")
    report = learn(wiki, said, said)

    assert (report.exchanges, report.added, report.ungrounded, report.pending) == (1, 1, 1, 0)
    (row,) = rows_of(wiki, "ops")
    assert {"id", "agentId", "category", "content", "keywords", "source", "createdAt"} <= set(row)
    day = said.at[:10]
    assert row["source"] == {
        "channel": "slack",
        "chatId": "s-1",
        "sender": "mira",
        "date": day,
        "trust": "internal",
    }
    assert files_holding(wiki.workspace.root, "Plum otter") == []
    assert learn(wiki, said).exchanges == 0 and len(server.requests) == 1
    assert not list((wiki.workspace.root / "docs").iterdir())


def test_a_public_channel_is_held_and_never_shares_a_call_with_trusted_text(wiki, server):
    claim = "Refunds take 5 days."
    report = learn(wiki, turn(1, claim, channel="web-chat"), turn(2, "Deploys happen on Tuesdays."))
    assert report.held == 1 and contents(wiki) == ["Deploys happen on Tuesdays."]
    assert [claim in request.user for request in server.requests] == [False, True]

    learn(wiki, turn(3, claim))
    assert claim in contents(wiki) and review.items(wiki) == []


def test_a_rejected_fact_stays_out_and_its_rewording_is_pointed_out(wiki):
    learn(wiki, turn(1, "Payments owns the ledger.", channel="web-chat"))
    review.reject(wiki, review.items(wiki)[0], decision_by(wiki.workspace))
    learn(wiki, turn(2, "Payments owns the ledger."), turn(3, "The ledger is owned by Payments", channel="x"))
    (item,) = review.items(wiki)
    assert contents(wiki) == [] and "(rejected): Payments owns the ledger." in item.evidence[-1]


def test_duplicates_merge_and_rewordings_are_flagged(wiki):
    said = ["Payments owns the ledger.", "payments  owns the ledger", "The ledger is owned by Payments"]
    apart = ["replicas > 3", "replicas < 3", "Релизы по вторникам", "Счета по пятницам"]
    report = learn(wiki, *(turn(number, text) for number, text in enumerate(said + apart)))

    first, *others = usable_facts(wiki, "ops")
    assert contents(wiki) == [said[0], said[2], *apart]
    assert [fact.likely_duplicate_of for fact in others] == [first.id, None, None, None, None]
    assert (report.known, report.likely_duplicates) == (1, 1)


@pytest.mark.parametrize("kept_as", ["memory", "checked", "replaced", "note", "lesson"])
def test_what_was_recalled_is_not_learned_again(wiki, server, kept_as):
    fact = "Builds run on pool-b"
    write_facts(wiki, "ops", [stored(1, fact, expiresAt=days_ago(-1))] if kept_as == "memory" else [])
    values = {"checked": ["pool-b"], "replaced": ["pool-b", "pool-c"]}.get(kept_as, [])
    for day, value in enumerate(values, 1):
        given = {"source": "CI", "by": "ops", "checked_at": f"2026-05-0{day}"}
        set_fact(wiki, subject="Builds", attribute="run on", value=value, **given)
    if kept_as == "note":
        save_note(wiki, "ops", NoteDraft(name="ci", body=f"Be patient. {fact}."), Author())
    if kept_as == "lesson":
        (wiki.make_home() / "ci.md").write_text(f'---\ntitle: "CI"\n---\n\n{fact}.')
        record_given(wiki.workspace, "ops", "s", ("lesson:ci",))
    before = rows_of(wiki, "ops"), [path.read_bytes() for path in wiki.home.glob("*.json")]
    block = f"{OPENING}\n- The plum otter is in the block.\n{CLOSING}\n"
    replies = [fact, "The builds are still running on pool-b.", "I remember builds run on pool-b"]

    kinds = ["turn", "summary"] * 15
    said = [turn(n, block + "Hello!", replies[n % 3], kind=kind, session="s") for n, kind in enumerate(kinds)]
    report = learn(wiki, *said)

    assert (report.exchanges, report.known, report.added, report.proposed) == (30, 30, 0, 0)
    assert (rows_of(wiki, "ops"), [path.read_bytes() for path in wiki.home.glob("*.json")]) == before
    assert not any("plum otter" in request.user for request in server.requests)
    assert learn(wiki, turn("new", "", "Builds run on pool-d")).added == 1


def test_a_secret_reaches_neither_the_disk_nor_the_model(wiki, server):
    harmless = "Rotate the token monthly.\nThe fix is commit 9fceb02d0ae598e95dc970b74767f19372d61af8."
    inbox.enqueue(wiki, [turn(1, f"The database is {SECRET} now.\n{harmless}")])
    assert files_holding(wiki.workspace.root, "made-up-pw9") == []
    assert learn(wiki).secrets == 1 and contents(wiki) == harmless.splitlines()
    assert "made-up-pw9" not in server.requests[0].user


def test_a_summary_keeps_work_for_a_week_and_proposes_its_claims(wiki):
    summary = "The export rewrite is half finished.\nThe Cloudmere invoice is overdue."
    old = turn(2, reply="The import needs two more tests.", kind="summary", at=days_ago(8))
    learn(wiki, turn(1, reply=summary, kind="summary"), old, turn(3, reply=summary, kind="summary"))

    (work,) = usable_facts(wiki, "ops")
    assert (work.content, work.category) == ("The export rewrite is half finished.", "task-state")
    assert datetime.fromisoformat(work.expires_at) - datetime.fromisoformat(work.created_at) == timedelta(7)
    (claim,) = proposals(wiki)
    assert (claim["claim"], claim["agentId"]) == ("The Cloudmere invoice is overdue.", "ops")
    assert "summary" in claim["source"] and claim["chat"] == "s-1"


def test_a_changing_fact_is_as_old_as_its_conversation(wiki):
    old = turn(1, "The vendor account is suspended.\nPayments owns the ledger.", at=days_ago(3))
    learn(wiki, old, turn(2, "The mail relay is down."))
    assert [is_unverified(fact) for fact in usable_facts(wiki, "ops")] == [True, False, False]


def test_with_no_model_turns_stay_pending_and_expired_work_is_still_deleted(make_workspace):
    wiki = own_wiki(make_workspace())
    write_facts(wiki, "ops", [stored(1, "Old work.", expiresAt=days_ago(1)), stored(2, "Stays.")])
    report = learn(wiki, turn(1, "Deploys happen on Tuesdays."))
    assert "needs a model" in report.refused and report.pending == 1
    assert [row["id"] for row in rows_of(wiki, "ops")] == ["2"]


def test_a_failed_batch_stays_pending_and_a_rerun_takes_only_that(wiki, server, monkeypatch):
    monkeypatch.setattr(extraction, "BATCH_SIZE", 1)
    server.queue(every_line, rate_limited(), cut_off())
    report = learn(wiki, *(turn(n, f"Service {n} uses port 700{n}.", at=days_ago(3 - n)) for n in range(3)))
    assert (report.added, report.failed, report.pending) == (2, 1, 1) and "cut off" in report.errors[0]

    server.requests.clear()
    assert learn(wiki).added == 1
    assert ["Service 1" in request.user for request in server.requests] == [True]


def test_calls_are_bounded_in_number_and_size(wiki, server):
    server.script = {"facts": []}
    report = learn(wiki, *(turn(n, "word " * 20_000 * (n < 9), "Done.") for n in range(30)), limit=25)
    assert (report.exchanges, report.pending) == (25, 5)
    assert max(len(request.user) for request in server.requests) < extraction.BATCH_CHARS + 2000
    assert max(request.user.count('"number"') for request in server.requests) == extraction.BATCH_SIZE

    server.script, server.requests[:] = cut_off(), []
    assert learn(wiki, *(turn(f"more {n}", "Hi") for n in range(60))).pending == 65
    assert len(server.requests) == 3


def test_a_full_inbox_drops_public_turns_first(wiki, monkeypatch):
    monkeypatch.setattr(inbox, "MAX_WAITING", 5)
    flood = [turn(n, "Buy now.", channel="web-chat") for n in range(50)]
    for _ in range(2):
        inbox.enqueue(wiki, [turn("mine", "Payments owns the ledger.", at=days_ago(9)), *flood])
        assert (inbox.pending_counts(wiki), inbox.dropped_counts(wiki)) == ({"ops": 5}, {"ops": 46})
    assert inbox.waiting(wiki, "ops", 1)[0].exchange.id == "mine"


def test_switched_off_it_keeps_no_turn(make_workspace):
    wiki = own_wiki(make_workspace(config={"wiki": {"memory": {"extract": False}}}))
    inbox.enqueue(wiki, [turn(1, "Plum otter.")])
    assert files_holding(wiki.workspace.root, "Plum otter") == []


def test_two_extractions_at_once_send_each_turn_once(wiki, server):
    server.delay = 0.05
    inbox.enqueue(wiki, [turn(n, f"Service {n} uses port 70{n}.") for n in range(16)])

    async def both():
        model = open_model(wiki.workspace)
        reports = await asyncio.gather(*(extraction.extract_pending(wiki, model) for _ in range(2)))
        await model.aclose()
        return reports

    assert sum(report.added for report in asyncio.run(both())) == 16 and len(server.requests) == 2


def test_the_inbox_loses_nothing_to_other_writers_or_a_full_disk(wiki):
    def add(writer):
        for number in range(5):
            inbox.enqueue(wiki, [turn(f"{writer}.{number}", "Hi")])

    assert all_at_once(partial(add, writer) for writer in range(8)) == [0] * 8
    room = inbox.inbox_path(wiki).stat().st_size
    assert (
        on_a_full_disk(lambda: inbox.enqueue(wiki, [turn(n, "x " * 2000) for n in range(50)]), room)
        == REFUSED
    )
    assert inbox.pending_counts(wiki) == {"ops": 40}


def test_a_damaged_inbox_is_named_and_left(wiki):
    inbox.enqueue(wiki, [turn(1, "Hi")])
    inbox.inbox_path(wiki).write_text("not a database" * 20)
    with pytest.raises(AgentxError, match=r"exchanges\.sqlite is damaged"):
        inbox.enqueue(wiki, [turn(2, "Hi")])
    assert inbox.inbox_path(wiki).read_text() == "not a database" * 20
