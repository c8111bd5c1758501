"""The screen Approvals."""

from collections import Counter
from typing import Any

from fastapi import APIRouter
from starlette.responses import Response

from agentx_app.console.approvals_cards import KINDS, address_of, card_of
from agentx_app.console.approvals_count import WaitingCount
from agentx_app.console.visit import Visit, Visiting, url
from agentx_app.daemon.refusals import Refusal
from agentx_core.errors import AgentxError, Conflict, UsageError
from agentx_core.review.deciding import AlreadyDecided
from agentx_core.review.queue import Queue, read_queue
from agentx_core.review.receipts import Result, decide_shown
from agentx_core.text import count, one_line
from agentx_models.review import ReviewItem

router = APIRouter(prefix="/approvals")

CARDS = 20

_MAX_NAMED = 8


@router.get("")
def pending(visit: Visiting, kind: str = "") -> Response:
    queue = read_queue(visit.wiki)
    _waiting(visit).learn(len(queue.items))
    paged = visit.paged(_of_kind(queue.items, kind), CARDS)
    cards = [card_of(visit, each) for each in paged.items]
    return visit.render("approvals/pending.html", paged=paged, cards=cards, **_filters(queue, kind))


@router.get("/decided")
def decided(visit: Visiting, kind: str = "") -> Response:
    queue = read_queue(visit.wiki, everything=True)
    items = [each for each in queue.items if each.status != "pending"]
    items.sort(key=lambda each: each.decided_at or each.created_at, reverse=True)
    return visit.render(
        "approvals/decided.html",
        paged=visit.paged(_of_kind(items, kind)),
        address_of=address_of,
        **_filters(Queue(items, queue.problems), kind),
    )


@router.get("/item")
def item(visit: Visiting, id: str, kind: str = "", agent: str = "", open: str = "") -> Response:
    queue = read_queue(visit.wiki, everything=True, kind=kind or None, agent=agent or None)
    if not (found := [each for each in queue.items if each.id == id]):
        cause = f'Nothing in the review queue has the id "{one_line(id, 80)}".'
        raise Refusal(404, cause, " ".join(queue.problems[:1]))
    card = card_of(visit, min(found, key=lambda each: each.status != "pending"))
    return visit.render("approvals/item.html", card=card, opened=open, typed={})


@router.get("/count")
def waiting(visit: Visiting) -> int:
    return _waiting(visit).count(visit.wiki)


@router.post("/decide")
def decide(visit: Visiting) -> Response:
    """One item, from its own card."""
    approve, force = _approves(visit), visit.field("force") == "yes"
    text = visit.field("text").rstrip("\n") if approve and "text" in visit.form else None
    decision = visit.decision(reason=visit.field("reason"), force=force and approve, text=text)
    receipt, kind = visit.field("item"), visit.field("kind") or None
    [result] = decide_shown(visit.wiki, [receipt], decision, approve=approve, kind=kind)
    if result.error is None:
        return visit.redirect(visit.field("back") or url("approvals"), result.message)
    # What was typed comes back with the refusal, so that it is not lost.
    visit.flash(_why(result.error), "bad")
    return visit.render(
        "approvals/item.html",
        400 if isinstance(result.error, UsageError) else 409,
        card=result.item and card_of(visit, result.item),
        opened="edit" if text is not None else "" if approve else "reject",
        typed={"text": text, "reason": visit.field("reason")},
    )


@router.post("/decide-selected")
def decide_selected(visit: Visiting) -> Response:
    """Never with force, and never with another text."""
    approve, back = _approves(visit), visit.field("back") or url("approvals")
    if not (receipts := visit.fields("item")):
        return visit.redirect(back, "Nothing was selected. Tick the items first.", "warn")
    decision = visit.decision(reason=visit.field("reason"))
    results = decide_shown(visit.wiki, receipts, decision, approve=approve)
    refused = [each for each in results if each.error]
    if done := len(results) - len(refused):
        visit.flash(f"{'Approved' if approve else 'Rejected'} {count(done, 'item')}.")
    for each in refused[:_MAX_NAMED]:
        visit.flash(_not_decided(each), "bad")
    if more := len(refused[_MAX_NAMED:]):
        visit.flash(f"Also not decided: {count(more, 'other item')}.", "bad")
    return visit.redirect(back)


def _approves(visit: Visit) -> bool:
    if (verdict := visit.field("verdict")) not in ("approve", "reject"):
        raise UsageError("The form says neither approve nor reject.", "Go back, and use one of the buttons.")
    return verdict == "approve"


def _not_decided(result: Result) -> str:
    named = f' "{one_line(result.item.title, 60)}"' if result.item else ""
    return f"Not decided{named}: {result.error and _why(result.error)}"


def _why(error: AgentxError) -> str:
    """Without the next steps that name a command's flags, for which the card has buttons."""
    if isinstance(error, AlreadyDecided):
        return error.cause
    if isinstance(error, Conflict) and "--force" in error.next_step:
        return f"{error.cause} Compare the two versions, and decide it by itself."
    return str(error)


def _of_kind(items: list[ReviewItem], kind: str) -> list[ReviewItem]:
    if kind and kind not in KINDS:
        raise UsageError(f'There is no kind "{one_line(kind, 40)}".', f"The kinds are: {', '.join(KINDS)}.")
    return [each for each in items if kind in ("", each.kind)]


def _filters(queue: Queue, kind: str) -> dict[str, Any]:
    counts = Counter(each.kind for each in queue.items)
    return {"kinds": KINDS, "kind": kind, "counts": counts, "problems": queue.problems}


def _waiting(visit: Visit) -> WaitingCount:
    kept: WaitingCount = visit.request.app.state.waiting
    return kept
