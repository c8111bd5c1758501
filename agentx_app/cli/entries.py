"""`wiki status` and `wiki entries`: what was captured, and what became of it."""

from typing import TYPE_CHECKING, Annotated

import typer

from agentx_app.cli.options import Cwd, Dir, Json, own_wiki_at
from agentx_app.cli.terminal import as_called, fail, note, print_json, say, warn
from agentx_core.errors import AgentxError, UsageError
from agentx_core.text import one_line

if TYPE_CHECKING:
    from agentx_models.absorb import ListedEntry

Whose = Annotated[str | None, typer.Option("--agent", help="Only this agent. An agent gets only itself.")]
Since = Annotated[str | None, typer.Option("--since", help="From this day on: 2026-10-08, or 7d.")]
Until = Annotated[str | None, typer.Option("--until", help="Up to and including this day.")]

NO_ENTRIES = "There are no entries yet. `agentx ingest` and `agentx connect` bring them in."

_STATES = ("pending", "proposed", "absorbed", "read")


def status(agent: Whose = None, dir: Dir = None, as_json: Json = False, cwd: Cwd = None) -> None:
    """Count each agent's pages and entries, and what is still pending."""
    from agentx_core.absorb.backlog import statuses

    warnings: list[str] = []
    found = list(statuses(own_wiki_at(cwd, dir), agent, warnings))
    warn(*warnings)
    if as_json:
        print_json([each.to_json() for each in found])
    elif not found:
        say(as_called(NO_ENTRIES))
    elif sound := [each for each in found if not each.error]:
        width = max(len(name) for name in ("agent", *(one_line(each.agent_id) for each in sound)))
        columns = ("pages", "entries", "absorbed", "no page", "proposed", "pending")
        say(("agent".ljust(width) + "".join(f"  {name:>8}" for name in columns), "dim"))
        for each in sound:
            totals = (each.total_articles, each.total_entries)
            states = (each.cited, each.read_not_cited, each.proposed, each.unabsorbed)
            cells = "".join(f"  {number:>8,}" for number in (*totals, *states))
            since = f"  since {each.oldest_unabsorbed}" if each.oldest_unabsorbed else ""
            say((one_line(each.agent_id).ljust(width), "bold"), cells, (since, "dim"))
    if errors := [each.error for each in found if each.error]:
        fail(*errors)
        raise typer.Exit(1)


def entries(
    id: Annotated[str | None, typer.Argument(help="Print this entry in full.")] = None,
    agent: Whose = None,
    state: Annotated[
        str | None, typer.Option("--state", help="Only this state: pending, proposed, absorbed or read.")
    ] = None,
    since: Since = None,
    until: Until = None,
    limit: Annotated[int | None, typer.Option("--limit", "--max", min=1, help="Only the newest N.")] = None,
    private: Annotated[
        bool, typer.Option("--private", help="Show the text of every private entry. Refused to agents.")
    ] = False,
    dir: Dir = None,
    as_json: Json = False,
    cwd: Cwd = None,
) -> None:
    """List the captured entries, oldest first, and what became of each."""
    from agentx_core.absorb.backlog import Period, listed_entries
    from agentx_core.wiki.access import viewer_for

    if state not in (None, *_STATES):
        raise UsageError(
            f'There is no state "{one_line(state or "", 40)}".', f"Give one of: {', '.join(_STATES)}."
        )
    wiki, warnings = own_wiki_at(cwd, dir), list[str]()
    viewer = viewer_for(wiki.workspace, agent, private=private)
    found = listed_entries(wiki, viewer, agent, Period.of(since, until), warnings)
    found = [each for each in found if id in (None, each.id) and state in (None, each.state)][-(limit or 0) :]
    warn(*warnings)
    if id and not found:
        raise AgentxError(
            f'There is no entry "{one_line(id, 80)}" that you may read.', "See `agentx wiki entries`."
        )
    if as_json:
        print_json(found[0].to_json() if id else [each.to_json() for each in found])
    elif id:
        _show_entry(found[0])
    else:
        _list_entries(found)
    if any(each.content is None for each in found):
        note("The text of a private entry needs --agent or --private.")


def _list_entries(found: "list[ListedEntry]") -> None:
    rows = [(one_line(each.id), each.date, one_line(each.source, 20), each.state) for each in found]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for each, row in zip(found, rows, strict=True):
        id, *rest = (cell.ljust(width) + "  " for cell, width in zip(row, widths, strict=True))
        text = (
            "(private)" if each.content is None else one_line(each.content.removeprefix("User: ")[:400], 60)
        )
        say((id, "bold"), ("".join(rest), "dim"), text)
    if not found:
        say("No entries.")


def _show_entry(entry: "ListedEntry") -> None:
    facts = (
        entry.agent_id,
        entry.date,
        entry.source,
        entry.source_context,
        entry.private and "private",
        entry.state,
    )
    say((one_line(entry.id), "bold"), "  ", ("  ".join(one_line(str(each)) for each in facts if each), "dim"))
    if entry.reason:
        say(one_line(entry.reason))
    if entry.content is not None:
        say(f"\n{entry.content}")
