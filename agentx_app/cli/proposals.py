"""`wiki proposals`: the pages, lessons and retirements of the review queue, in AgentX's format."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from agentx_app.cli.approvals import show_item
from agentx_app.cli.options import AlsoDecided, Anyway, Cwd, DecidedBy, Dir, Json, Reason, own_wiki_at
from agentx_app.cli.terminal import as_called, fail, note, print_json, say
from agentx_core.text import one_line

if TYPE_CHECKING:
    from agentx_core.wiki.folder import Wiki
    from agentx_models.pages import Viewer

app = typer.Typer(help="Review proposed lessons and pages.", no_args_is_help=True)

Id = Annotated[str, typer.Argument(help="The proposal's id, or its last four characters.")]


@app.command("list")
def list_proposals(
    everything: AlsoDecided = False,
    dir: Dir = None,
    as_json: Json = False,
    cwd: Cwd = None,
) -> None:
    """List the proposals that wait, oldest first."""
    from agentx_core.proposals.showing import item_of, shown_json, visible_proposals
    from agentx_core.proposals.twins import Twins

    (wiki, viewer), damaged = _opened(cwd, dir), list[str]()
    found = [
        each for each in visible_proposals(wiki, viewer, damaged) if everything or each.status == "pending"
    ]
    if as_json:
        print_json([shown_json(each) for each in found])
    elif not found:
        say("There are no proposals." if everything else "No proposal waits.")
    else:
        width, twins = max(len(each.id) for each in found), Twins(wiki)
        for each in found:
            item = item_of(wiki, each, twins)
            what = (
                "retirement"
                if each.kind == "retirement"
                else f"{'changed' if each.replaces else 'new'} {each.kind}"
            )
            status = f"{each.status:<8}  " if everything else ""
            backers = (
                f"  from {one_line(', '.join(each.evidence.agents), 80)}" if each.evidence.agents else ""
            )
            conflict = (" (conflict)" if item.conflict else "", "yellow")
            say(
                (each.id.ljust(width), "bold"),
                (f"  {status}{what:<14}  ", "dim"),
                item.title,
                (backers, "dim"),
                conflict,
            )
        note("Read one with `agentx wiki proposals show ID`.")
    fail(*damaged)
    raise typer.Exit(1 if damaged else 0)


@app.command()
def show(id: Id, dir: Dir = None, as_json: Json = False, cwd: Cwd = None) -> None:
    """Show a proposal, with its evidence and what approving it would change."""
    from agentx_core.proposals.showing import find_proposal, item_of, shown_json

    wiki, viewer = _opened(cwd, dir)
    proposal = find_proposal(wiki, viewer, id)
    item = item_of(wiki, proposal)
    if as_json:
        print_json(shown_json(proposal) | {"diff": item.diff, "conflict": item.conflict})
    else:
        show_item(item)


@app.command()
def approve(
    id: Id,
    force: Anyway = False,
    reason: Reason = None,
    by: DecidedBy = None,
    dir: Dir = None,
    as_json: Json = False,
    cwd: Cwd = None,
) -> None:
    """Write the proposed page. What it replaces is kept."""
    _decide(id, "approved", cwd, dir, as_json, by=by, reason=reason, force=force)


@app.command()
def reject(
    id: Id,
    reason: Reason = None,
    by: DecidedBy = None,
    dir: Dir = None,
    as_json: Json = False,
    cwd: Cwd = None,
) -> None:
    """Turn a proposal down, so that it is not offered again."""
    _decide(id, "rejected", cwd, dir, as_json, by=by, reason=reason)


def _opened(cwd: Path | None, dir: Path | None) -> "tuple[Wiki, Viewer]":
    from agentx_core.wiki.access import viewer_for

    wiki = own_wiki_at(cwd, dir)
    return wiki, viewer_for(wiki.workspace)


def _decide(id: str, status: str, cwd: Path | None, dir: Path | None, as_json: bool, **choices: Any) -> None:
    from agentx_core.proposals import review
    from agentx_core.proposals.showing import find_proposal, item_of
    from agentx_core.review.deciding import decision_by

    wiki, viewer = _opened(cwd, dir)
    decision = decision_by(wiki.workspace, **choices)
    item = item_of(wiki, find_proposal(wiki, viewer, id))
    message = (review.approve if status == "approved" else review.reject)(wiki, item, decision)
    if as_json:
        print_json({"id": item.id, "kind": item.kind, "status": status, "message": message})
    else:
        say(as_called(message))
