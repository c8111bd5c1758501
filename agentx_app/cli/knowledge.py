"""`knowledge`: facts about named things."""

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from agentx_app.cli.options import Cwd, Json, not_together, workspace_at
from agentx_app.cli.terminal import note, print_json, say, warn
from agentx_core.errors import UsageError

if TYPE_CHECKING:
    from collections.abc import Collection

    from agentx_models.knowledge import EntityFact, FactOutcome

app = typer.Typer(help="Keep short facts about named things, and share them.", no_args_is_help=True)

_KINDS = "location, glossary, pairing, host, effect, arg-habit, procedure or note"
Id = Annotated[str, typer.Argument(help="The fact's id.")]
About = Annotated[
    list[str] | None, typer.Option("--about", help="An entity, as type:name. Repeat it for several.")
]
Kind = Annotated[str | None, typer.Option("--kind", help=f"{_KINDS}.")]
By = Annotated[str | None, typer.Option("--by", help="Who says so. By default your account's name.")]
Reason = Annotated[str | None, typer.Option("--reason", help="Why. It is kept with the change.")]


class Format(StrEnum):
    text = "text"
    json = "json"
    mermaid = "mermaid"
    dot = "dot"


@app.command()
def add(
    text: Annotated[str, typer.Argument(help="The fact, in a sentence or two.")],
    about: About = None,
    kind: Kind = None,
    by: By = None,
    as_json: Json = False,
    cwd: Cwd = None,
) -> None:
    """Add a fact, or confirm one that stands. An agent's waits for review."""
    from agentx_core.knowledge.adding import add_fact, propose_fact
    from agentx_core.review.deciding import decision_by

    workspace = workspace_at(cwd)
    if agent := workspace.env.agent_id:
        _tell(propose_fact(workspace, text, _each(about), kind, author=agent, source="agent"), as_json)
    else:
        _tell(add_fact(workspace, text, _each(about), kind, decision_by(workspace, by)), as_json)


@app.command()
def search(
    query: Annotated[list[str], typer.Argument(help="The words to look for.")],
    kind: Kind = None,
    entity: Annotated[
        str | None, typer.Option("--entity", "--about", help="Only facts about this type:name.")
    ] = None,
    limit: Annotated[
        int, typer.Option("--limit", "--max", min=1, max=1000, help="The most facts to list.")
    ] = 10,
    as_json: Json = False,
    cwd: Cwd = None,
) -> None:
    """Find facts, best first."""
    from agentx_core.knowledge.drafting import checked_kind
    from agentx_core.knowledge.folder import require_a_home
    from agentx_core.knowledge.searching import search_facts
    from agentx_core.wiki.folder import own_wiki

    require_a_home(workspace := workspace_at(cwd))
    wiki = own_wiki(workspace)
    facts = search_facts(wiki, " ".join(query), kind=kind and checked_kind(kind), entity=entity, limit=limit)
    _list(facts, as_json, "No fact fits.")


@app.command()
def page(
    entity: Annotated[str, typer.Argument(help="type:name, or a name that only one entity has.")],
    limit: Annotated[
        int, typer.Option("--limit", "--max", min=0, help="The most facts to list; 0 lists all.")
    ] = 200,
    as_json: Json = False,
    cwd: Cwd = None,
) -> None:
    """Show an entity's facts, what it is linked to, and who contributed."""
    from agentx_core.knowledge.graph import entity_page
    from agentx_core.knowledge.wording import page_footer, page_title

    found = entity_page(workspace_at(cwd), entity, limit=limit or None)
    if as_json:
        print_json(found.to_json())
        return
    say((page_title(found), "bold"), "\n")
    _show(found.facts, found.pinned)
    if footer := page_footer(found):
        say("\n", "\n".join(footer))
    if len(found.facts) < found.total:
        note("Add --limit 0 for all of its facts.")


@app.command()
def graph(
    entity: Annotated[
        str | None, typer.Argument(help="A type:name. By default the best-connected entities.")
    ] = None,
    limit: Annotated[int, typer.Option("--limit", "--max", help="The most entities, up to 300.")] = 30,
    format: Annotated[Format | None, typer.Option("--format", help="How to print it.")] = None,
    hide_unseen: Annotated[
        bool, typer.Option("--hide-unseen", help="Leave out the tools that are no longer seen.")
    ] = False,
    as_json: Json = False,
    cwd: Cwd = None,
) -> None:
    """Show an entity's neighbours. A weight is the number of facts that name both."""
    from agentx_core.knowledge.diagrams import as_dot, as_mermaid
    from agentx_core.knowledge.graph import graph_of
    from agentx_core.knowledge.wording import graph_lines

    if as_json and format not in (None, Format.json):
        raise not_together("--json", f"--format {format}")
    found = graph_of(workspace_at(cwd), entity, limit=limit, hide_unseen=hide_unseen)
    if as_json or format == Format.json:
        print_json(found.to_json())
    elif format in (Format.mermaid, Format.dot):
        print((as_dot if format == Format.dot else as_mermaid)(found))
    else:
        say("\n".join(graph_lines(found)))


@app.command()
def inbox(as_json: Json = False, cwd: Cwd = None) -> None:
    """List the proposed facts, edits and retirements that wait for review."""
    from agentx_core.knowledge.inbox import waiting

    workspace = workspace_at(cwd)
    rows = waiting(workspace, workspace.env.agent_id)
    _list(rows, as_json, "No fact waits for review.")
    if rows and not as_json:
        note("Decide with `agentx approvals approve ID` or `agentx approvals reject ID`.")


@app.command()
def edit(
    id: Id,
    new_text: Annotated[str | None, typer.Argument(metavar="[TEXT]", help="The new text.")] = None,
    text: Annotated[str | None, typer.Option("--text", help="The same as TEXT.")] = None,
    about: About = None,
    kind: Kind = None,
    reason: Reason = None,
    by: By = None,
    as_json: Json = False,
    cwd: Cwd = None,
) -> None:
    """Correct a fact. A team or built-in one changes on this machine; an agent's edit waits for review."""
    from agentx_core.knowledge.curating import changed, edit_fact, request_change
    from agentx_core.knowledge.store import Knowledge
    from agentx_core.review.deciding import decision_by

    if text is not None and new_text is not None:
        raise UsageError("The new text is given twice.", "Leave out --text.")
    workspace, text = workspace_at(cwd), new_text if text is None else text
    if agent := workspace.env.agent_id:
        old = Knowledge(workspace).find(id)
        new = changed(workspace, old, text, _each(about), kind)
        _tell(request_change(workspace, old, new, author=agent, source="agent", reason=reason), as_json)
    else:
        decision = decision_by(workspace, by, reason=reason)
        _tell(edit_fact(workspace, id, decision, text=text, about=_each(about), kind=kind), as_json)


@app.command()
def retire(id: Id, reason: Reason = None, by: By = None, as_json: Json = False, cwd: Cwd = None) -> None:
    """Take a wrong or stale fact out of the wiki, with its pin. An agent's request waits for review."""
    from agentx_core.knowledge.curating import request_change, retire_fact
    from agentx_core.knowledge.store import Knowledge
    from agentx_core.review.deciding import decision_by

    workspace = workspace_at(cwd)
    if agent := workspace.env.agent_id:
        old = Knowledge(workspace).find(id)
        _tell(request_change(workspace, old, None, author=agent, source="agent", reason=reason), as_json)
    else:
        _tell(retire_fact(workspace, id, decision_by(workspace, by, reason=reason)), as_json)


@app.command()
def pin(
    id: Annotated[str | None, typer.Argument(help="The fact's id. Without one, the pins are listed.")] = None,
    as_json: Json = False,
    cwd: Cwd = None,
) -> None:
    """Put a fact into every prompt on this machine. Up to six can be pinned."""
    from agentx_core.knowledge.pins import pin_fact
    from agentx_core.knowledge.store import Knowledge

    workspace = workspace_at(cwd)
    if id is None:
        _list(Knowledge(workspace).pinned(), as_json, "No fact is pinned.")
    else:
        _tell(pin_fact(workspace, id, workspace.env.agent_id), as_json)


@app.command()
def unpin(id: Id, as_json: Json = False, cwd: Cwd = None) -> None:
    """Take a fact out of every prompt. It stays in the wiki."""
    from agentx_core.knowledge.pins import unpin_fact

    workspace = workspace_at(cwd)
    _tell(unpin_fact(workspace, id, workspace.env.agent_id), as_json)


def _each(about: list[str] | None) -> list[str]:
    from agentx_core.knowledge.entities import listed_in

    return [each for written in about or () for each in listed_in(written)]


def _tell(outcome: "FactOutcome", as_json: bool) -> None:
    from agentx_core.knowledge.wording import likeness

    if as_json:
        print_json(outcome.to_json())
    else:
        say(outcome.message)
        _show([outcome.fact])
    if like := likeness(outcome):
        warn(like)


def _list(facts: "list[EntityFact]", as_json: bool, nothing: str) -> None:
    if as_json:
        print_json([fact.to_json() for fact in facts])
    elif facts:
        _show(facts)
    else:
        say(nothing)


def _show(facts: "Collection[EntityFact]", pinned: "Collection[str]" = ()) -> None:
    from agentx_core.knowledge.wording import details, headline

    for fact in facts:
        say((fact.id, "bold"), "  ", headline(fact))
        say((details(fact, pinned), "dim"), indent=2)
