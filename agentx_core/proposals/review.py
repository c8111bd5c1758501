"""Pages, lessons and retirements in the review queue.

A decision writes the proposal's status last, and each step before it can be repeated. So a rerun completes
a decision that was killed.
"""

from contextlib import suppress

from agentx_core.absorb.ledger import read_ledger, settle
from agentx_core.errors import AgentxError, Conflict, UsageError
from agentx_core.proposals.applying import PageChanged, carry_out, is_applied
from agentx_core.proposals.showing import item_of
from agentx_core.proposals.stamps import read_stamps, record_stamps
from agentx_core.proposals.store import EVERY_KIND, amend, holding, read_proposals, store_of
from agentx_core.proposals.twins import Twins
from agentx_core.review.damage import errors_of
from agentx_core.review.deciding import AlreadyDecided
from agentx_core.wiki.catalog import rebuild_catalog
from agentx_core.wiki.folder import Wiki
from agentx_core.wiki.versions import page_bytes
from agentx_models.proposals import Proposal, StampRecord
from agentx_models.review import Decision, ReviewItem


def items(wiki: Wiki, *, everything: bool = False) -> list[ReviewItem]:
    found, twins = read_proposals(wiki, EVERY_KIND), Twins(wiki)
    return [item_of(wiki, each, twins) for each in found if everything or each.status == "pending"]


def damage(wiki: Wiki) -> list[str]:
    skipped: list[str] = []
    return errors_of(lambda: read_proposals(wiki, EVERY_KIND, skipped)) + skipped


def approve(wiki: Wiki, item: ReviewItem, decision: Decision) -> str:
    with holding(wiki, item.id) as proposal:
        _check(wiki, proposal)
        if decision.text is not None:
            if proposal.kind == "retirement":
                raise UsageError("A retirement has no text to edit.", "Approve or reject it as it is.")
            article = proposal.article.model_copy(update={"content": decision.text})
            proposal = proposal.model_copy(update={"article": article})
        try:
            if not decision.force and (twin := Twins(wiki).objection(proposal)):
                raise PageChanged(twin)
            carry_out(wiki, proposal, force=decision.force)
        except PageChanged as error:
            raise _refusal(wiki, proposal, error) from None
        rebuild_catalog(wiki, store_of(proposal))
        _record(wiki, proposal, decision, approved=True)
    if proposal.kind == "retirement":
        return f"Retired {item.target}. `agentx wiki restore` brings it back."
    kept = (
        " `agentx wiki restore` puts the earlier version back." if proposal.replaces or decision.force else ""
    )
    return f"Wrote {item.target}.{kept}"


def reject(wiki: Wiki, item: ReviewItem, decision: Decision) -> str:
    with holding(wiki, item.id) as proposal:
        _check(wiki, proposal)
        _record(wiki, proposal, decision, approved=False)
    with suppress(AgentxError):
        now = page_bytes(wiki, store_of(proposal), proposal.article.path)
        if now is not None and is_applied(proposal, now):
            return f"Rejected {item.id}, but {item.target} has its text already: see `agentx wiki history`."
    if proposal.kind == "page":
        return f"Rejected {item.id}. Its entries are offered again only by `agentx wiki absorb --again`."
    return f"Rejected {item.id}."


def _check(wiki: Wiki, proposal: Proposal) -> None:
    """Also reads the file that will record the decision, so that damage there stops it before it starts."""
    if proposal.status != "pending":
        raise AlreadyDecided(proposal.id, proposal.status, proposal.decided_by)
    if proposal.kind == "page":
        read_ledger(wiki, proposal.agent or "")
    else:
        read_stamps(wiki)


def _record(wiki: Wiki, proposal: Proposal, decision: Decision, *, approved: bool) -> None:
    article = proposal.article
    if proposal.kind == "page":
        why = None if approved else f"{decision.by} rejected {proposal.id}."
        settle(wiki, proposal.agent or "", dict.fromkeys(article.promoted_from, approved), why)
    else:
        outcome = "promoted" if approved else "rejected"
        about = {
            "article": article.path,
            "proposal": proposal.id,
            "reason": decision.reason,
            "at": decision.at,
        }
        # A retirement names the page's own stamps at most, and those were promoted whatever comes of it.
        stamps = article.promoted_from if proposal.kind == "lesson" else ()
        record_stamps(
            wiki, (StampRecord.model_validate({"stamp": s, "decision": outcome, **about}) for s in stamps)
        )
    decided = {"decidedBy": decision.by, "decidedAt": decision.at, "reason": decision.reason}
    edited = {"approvedContent": decision.text} if approved else {}
    amend(wiki, proposal.id, {"status": "approved" if approved else "rejected", **decided, **edited})


def _refusal(wiki: Wiki, proposal: Proposal, error: AgentxError) -> Conflict:
    again = f" To write it afresh, reject it and run `agentx wiki absorb --again {proposal.id}`."
    next_step = "Approve with --force to make this change all the same, or reject it."
    next_step += again if proposal.kind == "page" else ""
    return Conflict(error.cause, f"{next_step}\n{item_of(wiki, proposal).diff}".rstrip())
