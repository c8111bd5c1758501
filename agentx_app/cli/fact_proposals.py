"""`agentx wiki facts proposals`."""

from typing import Annotated

import typer

from agentx_app.cli.options import Cwd, DecidedBy, Dir, Json, Reason, own_wiki_at
from agentx_app.cli.terminal import print_json, say
from agentx_core.text import one_line

app = typer.Typer(no_args_is_help=True, help="Review the claims that wait to become checked facts.")

Id = Annotated[str, typer.Argument(help="The proposal's id, from `list`.")]


@app.command("list")
def list_proposals(
    everything: Annotated[bool, typer.Option("--all", help="Also those already decided.")] = False,
    as_json: Json = False,
    dir: Dir = None,
    cwd: Cwd = None,
) -> None:
    """List the proposed facts, with who claimed each and where."""
    from agentx_core.facts.ledger import proposals_shown
    from agentx_core.facts.screening import screened
    from agentx_core.facts.wording import when

    stored = proposals_shown(own_wiki_at(cwd, dir))
    proposals = [screened(item) for item in stored if everything or item.status == "pending"]
    if as_json:
        return print_json([item.to_json() for item in proposals])
    if not proposals:
        say("No fact has been proposed." if everything else "No proposed fact is waiting.")
    for item in proposals:
        say((one_line(item.id), "cyan"), (f"  {one_line(item.status)}  ", "yellow"), one_line(item.claim))
        chat = f", chat {item.chat}" if item.chat else ""
        details = [
            f"from {item.agent_id}, {when(item.created_at)}; source: {item.source or item.origin}{chat}",
            item.value and f"read as: {item.subject} · {item.attribute}: {item.value}",
            item.likely_duplicate_of and f"a likely duplicate of {item.likely_duplicate_of}",
            item.decided_by
            and f"{item.status} by {item.decided_by}, {when(item.decided_at or '')}"
            + (f": {item.reason}" if item.reason else ""),
        ]
        for line in filter(None, details):
            say((one_line(line), "dim"), indent=2)
    return None


@app.command()
def approve(
    id: Id,
    subject: Annotated[str | None, typer.Option(help="What it is about, in place of the claim's.")] = None,
    attribute: Annotated[str | None, typer.Option(help="Which property, in place of the claim's.")] = None,
    value: Annotated[str | None, typer.Option(help="What you found, in place of the claim's.")] = None,
    source: Annotated[str | None, typer.Option(help="Where you checked it.")] = None,
    by: DecidedBy = None,
    reason: Reason = None,
    as_json: Json = False,
    dir: Dir = None,
    cwd: Cwd = None,
) -> None:
    """Record a claim that you have checked, as a confirmed fact."""
    from agentx_core.facts.deciding import approve_proposal
    from agentx_core.facts.screening import screened
    from agentx_core.review.deciding import decision_by

    wiki = own_wiki_at(cwd, dir)
    decision = decision_by(wiki.workspace, by, reason=reason)
    fact = approve_proposal(
        wiki, id, decision, subject=subject, attribute=attribute, value=value, source=source
    )
    if as_json:
        print_json(screened(fact).to_json())
    else:
        say(f"Approved {one_line(id)}, and recorded {fact.id}  {fact.statement}")


@app.command()
def reject(
    id: Id,
    reason: Reason = None,
    by: DecidedBy = None,
    as_json: Json = False,
    dir: Dir = None,
    cwd: Cwd = None,
) -> None:
    """Drop a claim that is wrong or cannot be checked."""
    from agentx_core.facts.deciding import reject_proposal
    from agentx_core.facts.screening import screened
    from agentx_core.review.deciding import decision_by

    wiki = own_wiki_at(cwd, dir)
    decision = decision_by(wiki.workspace, by, reason=reason)
    proposal = reject_proposal(wiki, id, decision)
    if as_json:
        print_json(screened(proposal).to_json())
    else:
        say(f"Rejected {proposal.id}.")
