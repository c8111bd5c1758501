"""The screen Approvals, over a real queue."""

import pytest

from agentx_app.console import approvals, approvals_count
from agentx_app.console.approvals_cards import KINDS
from agentx_app.console.diffs import diff_rows
from agentx_core.review.deciding import diff_of
from agentx_core.review.queue import Queue
from agentx_models.review import ReviewItem
from tests.support import entity_facts
from tests.support.absorbing import OPS, files_in
from tests.support.console import HOSTILE, assert_inert, elements, text_of
from tests.support.review_queue import STALE_PAGE, queued

HOME = "/console/approvals"
LESSON = ".agentx/wiki/patterns/month-end-freeze.md"


@pytest.fixture
def client(console, reviewing):
    return console(reviewing)


def shown(client, kind=""):
    """What the list's tick boxes would send."""
    boxes = elements(client.get(HOME, params={"kind": kind}), "input")
    return [box["value"] for box in boxes if box.get("form") == "selected"]


def decide(client, receipt, verdict="approve", **fields):
    return client.submit(f"{HOME}/decide", item=receipt, verdict=verdict, **fields)


def in_bulk(client, receipts, verdict="approve", **fields):
    return text_of(client.submit(f"{HOME}/decide-selected", item=receipts, verdict=verdict, **fields))


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def test_every_kind_is_listed_with_its_evidence_and_can_be_filtered(client, reviewing):
    items = [item for item in queued(reviewing) if item.status == "pending"]
    before = files_in(reviewing.root)
    text = text_of(client.get(HOME))
    assert {item.kind for item in items} == set(KINDS) and len(shown(client)) == 10
    assert all(" ".join(item.evidence[0].split()[:4]) in text for item in items)
    assert "All 10 Repairs 2" in text and "#12 is open." in text and "#12 is closed." in text
    assert len(shown(client, "repair")) == 2
    assert files_in(reviewing.root) == before


def test_bulk_approval_takes_every_kind_and_names_what_it_could_not(client, reviewing):
    said = in_bulk(client, shown(client))
    assert (
        "Approved 9 items." in said and 'Not decided "Larkspur Hotels' in said and "needs an answer" in said
    )
    assert "#12 is closed.\n\n#13 is closed." in (reviewing.root / STALE_PAGE).read_text()
    assert text_of(client.get(f"{HOME}/decided")).count("Approved by reviewer, just now") == 9
    assert "Rejected 1 item." in in_bulk(client, shown(client), "reject", reason="Not ours")
    assert "Nothing waits for you" in text_of(client.get(HOME)) and client.get(f"{HOME}/count").json() == 0
    assert "Not ours" in text_of(client.get(f"{HOME}/decided", params={"kind": "question"}))
    assert "Nothing was selected" in in_bulk(client, [])


def test_an_edit_is_written_and_a_refused_one_is_not_lost(client, reviewing):
    [receipt], secret = shown(client, "lesson"), "Use postgres://app:made-up-pw9@db.example/x"
    assert decide(client, receipt, text=" ").status_code == 400
    refused = decide(client, receipt, text=secret)
    assert refused.is_client_error and f"{secret}</textarea>" in refused.text
    assert decide(client, receipt, verdict="").status_code == 400 and not (reviewing.root / LESSON).exists()
    reply = decide(client, receipt, text="Zoë freezes it.\r\nEvery month.\r\n", back="//other.invalid")
    assert reply.history[0].headers["location"] == "/console/"
    assert b"freezes it.\nEvery month." in (reviewing.root / LESSON).read_bytes()
    late = text_of(decide(client, receipt, text="A second thought"))
    assert "already approved by reviewer" in late and "A second thought" in late


def test_a_question_takes_its_answer_and_a_rejection_its_reason(client, reviewing):
    gap, disputed = shown(client, "question")
    assert "Answered" in text_of(decide(client, disputed, text="paid by Zoë"))
    assert '"value": "paid by Zoë"' in (reviewing.root / ".agentx/wiki/_facts.json").read_text()
    decide(client, gap, "reject", reason="No such customer")
    item = queued(reviewing, "question")[0]
    assert (item.status, item.decided_by, item.reason) == ("rejected", "reviewer", "No such customer")
    assert "No such customer" in text_of(client.get(f"{HOME}/item", params={"id": item.id}))


def test_what_changed_since_it_was_shown_is_refused_even_with_force(client, reviewing):
    [receipt], [item] = shown(client, "lesson"), queued(reviewing, "lesson")
    edit(next(reviewing.root.rglob(f"{item.id}.json")), "stay unchanged", "may be changed")
    reply = decide(client, receipt, force="yes")
    assert reply.status_code == 409 and "has changed since it was shown" in text_of(reply)
    assert "may be changed" in text_of(reply) and "has changed since" in in_bulk(client, [receipt])
    assert "no longer in the queue" in text_of(decide(client, "made.up"))
    assert not (reviewing.root / LESSON).exists()


def test_a_conflict_shows_both_versions_and_needs_force(client, reviewing):
    page = reviewing.root / OPS / "patterns/release-checklist.md"
    edit(page, "keep the old tag", "call Kim")
    text, [receipt] = text_of(client.get(HOME, params={"kind": "page"})), shown(client, "page")
    now, _, then = text.partition("As it stands now")[2].partition("If you approve anyway")
    assert "call Kim" in now and "call Kim" not in then and "keep the old tag" in then
    said = in_bulk(client, [receipt], force="yes")
    assert "changed after this was proposed" in said and "--force" not in said
    assert decide(client, receipt).status_code == 409 and "call Kim" in page.read_text()
    assert "Wrote" in text_of(decide(client, receipt, force="yes")) and "call Kim" not in page.read_text()


def test_force_is_not_offered_where_it_cannot_work(client, reviewing):
    (reviewing.root / STALE_PAGE).unlink()
    text = text_of(client.get(HOME, params={"kind": "repair"}))
    assert "is gone" in text and "anyway" not in text and "Reject" in text


def test_a_damaged_file_is_named_and_the_rest_is_listed(client, reviewing):
    (reviewing.root / ".agentx/wiki/_questions.json").write_text("{")
    assert "_questions.json" in text_of(client.get(HOME)) and len(shown(client)) == 8


def test_hostile_text_in_every_field_stays_text(client, monkeypatch):
    fields = ("id", "title", "agent", "created_at", "target", "text", "decided_by", "decided_at", "reason")
    hostile = dict.fromkeys(fields, HOSTILE) | {"diff": diff_of("a", HOSTILE, HOSTILE)}
    evidence = (f"{HOSTILE}\n  > {HOSTILE}", "See javascript:alert(1)", 'At https://a.invalid/"onclick="x')
    items = [ReviewItem(kind=kind, evidence=evidence, **hostile) for kind in KINDS]
    items += [ReviewItem(kind="page", conflict=f"`{HOSTILE}`", **hostile)]
    items += [ReviewItem(kind="fact", status="rejected", **hostile)]
    monkeypatch.setattr(approvals, "read_queue", lambda *_, **__: Queue(items, [HOSTILE]))
    for path in ("", "/decided", "/item"):
        reply = client.get(HOME + path, params={"id": HOSTILE, "open": HOSTILE, "page": HOSTILE})
        assert reply.status_code == 200 and HOSTILE in text_of(reply)
        assert_inert(reply)
    assert_inert(decide(client, HOSTILE, text=HOSTILE, reason=HOSTILE))


def test_the_list_is_paged_and_the_count_is_not_read_for_each_page(console, make_workspace, monkeypatch):
    workspace, readings = make_workspace(), []
    for number in range(approvals.CARDS + 1):
        entity_facts.propose(workspace, f"Queue {number} is drained at noon.")
    client, read = console(workspace), approvals_count.read_queue
    monkeypatch.setattr(approvals_count, "read_queue", lambda wiki: readings.append(1) or read(wiki))
    monkeypatch.setattr(approvals_count, "_KEPT_SECONDS", 600)
    assert [client.get(f"{HOME}/count").json() for _ in range(3)] == [21] * 3
    assert "Approvals 21" in text_of(client.get("/console/status")) and len(readings) == 1
    assert len(shown(client)) == 20 and "21–21 of 21" in text_of(client.get(HOME, params={"page": 99}))
    decide(client, shown(client)[0], back="/console/status")
    assert client.get(f"{HOME}/count").json() == 20


def test_a_diff_keeps_lines_that_look_like_its_own_marks():
    rows = diff_rows(diff_of("-- a\nIt is open.\nend", "++ b\nIt is closed.\nend", "page"))
    assert [(row.kind, row.number) for row in rows] == [
        *(("del", 1), ("del", 2), ("add", 1), ("add", 2), ("same", 3))
    ]
    assert "".join(text for text, _ in rows[0].pieces) == "-- a"
    assert rows[3].pieces == [("It is ", False), ("closed", True), (".", False)]


def test_a_diff_names_the_characters_that_a_reader_would_not_see():
    [row] = diff_rows("@@ -0,0 +1 @@\r\n+Pay\u202e\tZoë\U000e0041\x1b]0;all\x07\r\n")
    assert row.pieces == [("Pay⟨U+202E⟩\tZoë⟨U+E0041⟩⟨U+001B⟩]0;all⟨U+0007⟩", False)]
