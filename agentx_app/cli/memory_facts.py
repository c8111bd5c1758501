"""`memory facts`: what was extracted from conversations, and what waits for a person."""

from typing import TYPE_CHECKING, Annotated

import typer

from agentx_app.cli.memory_views import print_extraction, print_facts, print_sweep
from agentx_app.cli.options import Cwd, DecidedBy, Json, Reason, own_wiki_at
from agentx_app.cli.terminal import fail, print_json, say, warn
from agentx_core.text import tally

if TYPE_CHECKING:
    from agentx_core.wiki.folder import Wiki
    from agentx_models.review import Decision

app = typer.Typer(help="The facts extracted from agents' conversations.", no_args_is_help=True)

Whose = Annotated[str | None, typer.Option("--agent", help="Only this agent's. An agent sees only its own.")]
Id = Annotated[str, typer.Argument(metavar="ID", help="The fact's id.")]
Force = Annotated[bool, typer.Option("--force", help="Reverse an earlier decision.")]
Apply = Annotated[bool, typer.Option("--apply", help="Change the files, after backing them up.")]


@app.command("list")
def list_(
    agent: Whose = None,
    everything: Annotated[bool, typer.Option("--all", help="Held, rejected and expired ones too.")] = False,
    as_json: Json = False,
    cwd: Cwd = None,
) -> None:
    """List the facts that agents are reminded of."""
    from agentx_core.memory.overview import list_facts

    skipped: list[str] = []
    facts = list_facts(own_wiki_at(cwd), agent, everything=everything, skipped=skipped)
    print_facts(facts, skipped, as_json, "No facts are remembered.")


@app.command()
def held(agent: Whose = None, as_json: Json = False, cwd: Cwd = None) -> None:
    """List the facts from public channels that wait for your decision."""
    from agentx_core.memory.overview import held_facts

    skipped: list[str] = []
    print_facts(held_facts(own_wiki_at(cwd), agent, skipped), skipped, as_json, "No facts are held.")


@app.command()
def approve(
    id: Id,
    agent: Whose = None,
    text: Annotated[str | None, typer.Option("--text", help="Approve this wording in its place.")] = None,
    by: DecidedBy = None,
    reason: Reason = None,
    force: Force = False,
    as_json: Json = False,
    cwd: Cwd = None,
) -> None:
    """Let a held fact be used."""
    from agentx_core.review.deciding import decision_by

    wiki = own_wiki_at(cwd)
    _decide(
        wiki, id, agent, decision_by(wiki.workspace, by, reason=reason, force=force, text=text), True, as_json
    )


@app.command()
def reject(
    id: Id,
    agent: Whose = None,
    by: DecidedBy = None,
    reason: Reason = None,
    force: Force = False,
    as_json: Json = False,
    cwd: Cwd = None,
) -> None:
    """Keep a fact out for good, whether it is held or in use."""
    from agentx_core.review.deciding import decision_by

    wiki = own_wiki_at(cwd)
    _decide(wiki, id, agent, decision_by(wiki.workspace, by, reason=reason, force=force), False, as_json)


@app.command()
def summary(agent: Whose = None, as_json: Json = False, cwd: Cwd = None) -> None:
    """Count each agent's facts by source, and the turns that wait for extraction."""
    from agentx_core.memory.overview import summarize_facts

    skipped: list[str] = []
    summaries = summarize_facts(own_wiki_at(cwd), agent, skipped)
    warn(*skipped)
    if as_json:
        print_json([each.to_json() for each in summaries])
        return
    for each in summaries:
        others = {
            "unverified": each.unverified,
            "flagged as likely duplicates": each.likely_duplicates,
            "held": each.held,
            "rejected": each.rejected,
            "expired": each.expired,
            "with credentials": each.secret,
        }
        say((each.agent, "bold"), f": {tally({'in use': each.used} | others) or 'no facts'}")
        turns = {"wait for extraction": each.pending, "dropped from a full inbox": each.dropped}
        for label, counts in (("Trust", each.by_trust), ("Channels", each.by_channel), ("Turns", turns)):
            if listed := tally(counts):
                say((f"{label}: ", "dim"), listed, indent=2)
    if not summaries:
        say("No facts are remembered.")


@app.command()
def scrub(agent: Whose = None, apply: Apply = False, as_json: Json = False, cwd: Cwd = None) -> None:
    """Count, or delete, the facts that hold a password, key or token. Backups have them masked."""
    from agentx_core.memory import sweeps

    report = sweeps.scrub(own_wiki_at(cwd), agent, apply=apply)
    print_sweep(report, "with credentials were deleted" if apply else "contain credentials", as_json)


@app.command("flag-unsourced")
def flag_unsourced(agent: Whose = None, apply: Apply = False, as_json: Json = False, cwd: Cwd = None) -> None:
    """List, or mark as unverified, facts on bills, accounts, outages and deploys that name no source."""
    from agentx_core.memory import sweeps

    report = sweeps.flag_unsourced(own_wiki_at(cwd), agent, apply=apply)
    print_sweep(report, f"{'were' if apply else 'would be'} marked as unverified", as_json)


@app.command()
def extract(
    agent: Whose = None,
    most: Annotated[
        int | None,
        typer.Option(
            "--max", "--limit", min=1, help="The most turns of each agent. By default wiki.memory.maxPerRun."
        ),
    ] = None,
    as_json: Json = False,
    cwd: Cwd = None,
) -> None:
    """Extract facts from the turns that wait. The daemon and the hooks do this by themselves."""
    import asyncio

    from agentx_core.memory.extraction import extract_as_asked

    report = asyncio.run(extract_as_asked(own_wiki_at(cwd), agent, most))
    if as_json:
        print_json(report.to_json())
    else:
        print_extraction(report)
    if problems := [*filter(None, [report.refused]), *report.errors]:
        fail(*problems)
        raise typer.Exit(1)


def _decide(wiki: "Wiki", id: str, agent: str | None, decision: "Decision", yes: bool, as_json: bool) -> None:
    from agentx_core.memory import review

    item = review.find(wiki, id, agent)
    done = (review.approve if yes else review.reject)(wiki, item, decision)
    if as_json:
        print_json(review.find(wiki, id, item.agent).to_json())
    else:
        say(done)
