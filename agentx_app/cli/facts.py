"""`agentx wiki facts`."""

from enum import StrEnum
from typing import Annotated

import typer

from agentx_app.cli import fact_proposals
from agentx_app.cli.options import Cwd, Dir, Json, own_wiki_at
from agentx_app.cli.terminal import as_called, print_json, say, warn
from agentx_core.text import one_line

app = typer.Typer(no_args_is_help=True, help="Record and list facts that were checked at their source.")
app.add_typer(fact_proposals.app, name="proposals")

_CONTRADICTION = 2
_MARKS = {"fresh": "", "stale": "  STALE", "unchecked": "  UNCHECKED"}


class FactClass(StrEnum):
    billing = "billing"
    account = "account"
    outage = "outage"
    deploy = "deploy"
    work_state = "work-state"
    stable = "stable"


@app.command("set")
def set_(
    subject: Annotated[str, typer.Option(help='What it is about, such as "vendor account".')],
    attribute: Annotated[str, typer.Option(help='Which property, such as "billing status".')],
    value: Annotated[str, typer.Option(help="What you found.")],
    source: Annotated[str, typer.Option(help='Where: a site, a command, or "owner said".')],
    by: Annotated[
        str | None, typer.Option(help="Who checked. By default AGENTX_AGENT_ID, else your account's name.")
    ] = None,
    checked_at: Annotated[
        str | None,
        typer.Option(help='When: "now", a date or an ISO time. Without it, the fact is unverified.'),
    ] = None,
    volatility: Annotated[
        FactClass | None, typer.Option("--class", help="How quickly it changes. By default it is guessed.")
    ] = None,
    ttl_days: Annotated[
        float | None, typer.Option(help="Days that a check is trusted, in place of the class's limit.")
    ] = None,
    confirm: Annotated[
        bool, typer.Option("--confirm", help="Replace any other value. Only a person can.")
    ] = False,
    as_json: Json = False,
    dir: Dir = None,
    cwd: Cwd = None,
) -> None:
    """Record a fact that you checked. Exits 2 if another value stays, and asks a person about it."""
    from agentx_core.facts.ledger import set_fact
    from agentx_core.facts.screening import signer
    from agentx_core.facts.wording import outcome_lines, shown_outcome
    from agentx_core.review.deciding import decision_by

    wiki = own_wiki_at(cwd, dir)
    confirmed = decision_by(wiki.workspace, by) if confirm else None
    outcome = set_fact(
        wiki,
        subject=subject,
        attribute=attribute,
        value=value,
        source=source,
        by=signer(wiki.workspace, by),
        checked_at=checked_at,
        volatility=volatility and volatility.value,
        ttl_days=ttl_days,
        confirmed=confirmed,
    )
    if as_json:
        print_json(shown_outcome(outcome).to_json())
    else:
        for line in outcome_lines(outcome):
            say(as_called(line))
    if outcome.status == "contradiction":
        raise typer.Exit(_CONTRADICTION)
    if volatility not in (None, outcome.fact.volatility) or ttl_days not in (None, outcome.fact.ttl_days):
        needs = "--confirm" if outcome.fact.confirmed_by else "--checked-at"
        warn(f"The fact keeps its class and its time limit: changing them takes {needs}.")


@app.command("list")
def list_facts(
    stale: Annotated[
        bool, typer.Option("--stale", help="Only those past their time limit, or never checked.")
    ] = False,
    as_json: Json = False,
    dir: Dir = None,
    cwd: Cwd = None,
) -> None:
    """List the facts, with where, when and by whom each was checked."""
    from agentx_core.facts.ledger import read_facts
    from agentx_core.facts.screening import screened
    from agentx_core.facts.volatility import freshness_of, is_stale
    from agentx_core.facts.wording import provenance

    stored = read_facts(own_wiki_at(cwd, dir))
    facts = [screened(fact) for fact in stored if not stale or is_stale(fact)]
    if as_json:
        return print_json([fact.to_json() for fact in facts])
    if not facts:
        say(
            "No fact is stale."
            if stored
            else as_called("No fact is recorded. Add one with `agentx wiki facts set`.")
        )
    for fact in facts:
        mark = _MARKS[freshness_of(fact)]
        say((one_line(fact.id), "cyan"), "  ", one_line(fact.statement), (mark, "bold yellow"))
        limit = "" if fact.ttl_days is None else f", {fact.ttl_days:g}-day limit"
        twin = f"; a likely duplicate of {fact.likely_duplicate_of}" if fact.likely_duplicate_of else ""
        say((one_line(f"{fact.volatility}{limit}; {provenance(fact)}{twin}"), "dim"), indent=2)
    return None


@app.command()
def show(
    id: Annotated[str, typer.Argument(help="The fact's id, from `list`.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, as it does anyway.")] = False,
    dir: Dir = None,
    cwd: Cwd = None,
) -> None:
    """Print one fact with its earlier values, as JSON."""
    from agentx_core.facts.ledger import fact_with_id
    from agentx_core.facts.screening import screened

    print_json(screened(fact_with_id(own_wiki_at(cwd, dir), id)).to_json())
