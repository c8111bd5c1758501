"""`approvals`: the review queue."""

import re
from collections import Counter
from collections.abc import Callable
from contextlib import nullcontext
from typing import TYPE_CHECKING, Annotated

import typer

from agentx_app.cli.options import AlsoDecided, Anyway, Cwd, DecidedBy, Dir, Json, Reason, own_wiki_at
from agentx_app.cli.terminal import as_called, fail, note, print_json, say, say_diff, warn
from agentx_core.errors import AgentxError, UsageError
from agentx_core.text import count, one_line

if TYPE_CHECKING:
    from agentx_core.wiki.folder import Wiki
    from agentx_models.review import Decision, ReviewItem

app = typer.Typer(help="Review everything that waits for a person.", no_args_is_help=True)

Ids = Annotated[list[str], typer.Argument(metavar="ID...", help="Each id, or its start or its end.")]
Of = Annotated[str | None, typer.Option("--agent", help="Only this agent's items.")]

_ID_CHARS = 16
_LONG_ID = re.compile(rf"\d{{4}}-\d\d-\d\d.*?-([^-].{{3,{_ID_CHARS - 1}}})")


@app.command("list")
def list_items(
    everything: AlsoDecided = False,
    kind: Annotated[
        str | None,
        typer.Option(
            "--kind",
            help="Only this kind: page, lesson, retirement, repair, fact, question, memory or knowledge.",
        ),
    ] = None,
    agent: Of = None,
    dir: Dir = None,
    as_json: Json = False,
    cwd: Cwd = None,
) -> None:
    """List what waits, oldest first."""
    from agentx_core.review.queue import read_queue

    queue = read_queue(own_wiki_at(cwd, dir), everything=everything, kind=kind, agent=agent)
    if as_json:
        print_json([item.to_json() for item in queue.items])
    elif queue.items:
        _show_list(queue.items, everything)
    elif not queue.problems:
        say("Nothing waits for review.")
    fail(*queue.problems)
    raise typer.Exit(1 if queue.problems else 0)


@app.command()
def show(
    id: Annotated[str, typer.Argument(help="The id, or its start or its end.")],
    agent: Of = None,
    dir: Dir = None,
    as_json: Json = False,
    cwd: Cwd = None,
) -> None:
    """Show one item, with its evidence and what approving it would change."""
    from agentx_core.review.queue import read_queue

    item = read_queue(own_wiki_at(cwd, dir), everything=True, agent=agent).find(id)
    if as_json:
        print_json(item.to_json())
    else:
        show_item(item)


@app.command()
def approve(
    ids: Ids,
    text: Annotated[
        str | None,
        typer.Option("--text", help="Approve this text instead (- reads stdin). For a question: the answer."),
    ] = None,
    edit: Annotated[bool, typer.Option("--edit", help="Edit the text in your editor first.")] = False,
    force: Anyway = False,
    reason: Reason = None,
    by: DecidedBy = None,
    agent: Of = None,
    dir: Dir = None,
    as_json: Json = False,
    cwd: Cwd = None,
) -> None:
    """Approve items. What they replace is kept."""
    from agentx_app.cli.editor import edited
    from agentx_app.cli.piped import piped_text
    from agentx_core.review import queue
    from agentx_core.review.deciding import decision_by

    wiki = own_wiki_at(cwd, dir)
    decision = decision_by(wiki.workspace, by, reason=reason, force=force)
    if text is not None and (edit or len(ids) > 1):
        raise UsageError("--text is the text of one item.", "Give one id, and leave out --edit.")
    given = piped_text().replace("\r\n", "\n").rstrip("\n") if text == "-" else text

    def as_edited(wiki: "Wiki", item: "ReviewItem", decision: "Decision") -> str:
        with edited(item) if edit and item.status == "pending" else nullcontext(given) as new:
            if new is not None and not new.strip():
                raise AgentxError(
                    f"The text is empty, so {item.id} still waits.", "To turn it down, reject it."
                )
            return queue.approve(wiki, item, decision.model_copy(update={"text": new}))

    _decide(wiki, ids, agent, decision, as_edited, "approved", as_json)


@app.command()
def reject(
    ids: Ids,
    reason: Reason = None,
    by: DecidedBy = None,
    agent: Of = None,
    dir: Dir = None,
    as_json: Json = False,
    cwd: Cwd = None,
) -> None:
    """Reject items, so that they are not offered again."""
    from agentx_core.review import queue
    from agentx_core.review.deciding import decision_by

    wiki = own_wiki_at(cwd, dir)
    decision = decision_by(wiki.workspace, by, reason=reason)
    _decide(wiki, ids, agent, decision, queue.reject, "rejected", as_json)


def show_item(item: "ReviewItem") -> None:
    from agentx_core.facts.wording import when

    say((one_line(item.title), "bold"))
    facts = (item.id, item.kind, item.agent and f"from {item.agent}", item.created_at[:10], item.target)
    say(("  ".join(map(one_line, dict.fromkeys(filter(None, facts)))), "dim"))
    if item.status != "pending":
        time = f" on {when(item.decided_at)}" if item.decided_at else ""
        why = f": {item.reason}" if item.reason else "."
        say(one_line(f"{item.status.capitalize()} by {item.decided_by or 'someone'}{time}{why}"))
    if item.evidence:
        say()
        say(("Evidence", "bold"))
        for line in (line for each in item.evidence for line in each.splitlines()):
            say(line, indent=2)
    if item.diff or item.text:
        say()
        say(("Change" if item.diff else "Text", "bold"))
    if item.diff:
        say_diff(item.diff.splitlines())
    else:
        for line in item.text.splitlines():
            say(line, indent=2)
    if item.conflict:
        warn(item.conflict)


def _show_list(items: "list[ReviewItem]", with_status: bool) -> None:
    rows = [
        (id, item.kind, *[item.status] * with_status, item.agent or "-", item.created_at[:10] or "-")
        for id, item in zip(_short_ids([item.id for item in items]), items, strict=True)
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for item, row in zip(items, rows, strict=True):
        id, *rest = (one_line(cell).ljust(width) + "  " for cell, width in zip(row, widths, strict=True))
        conflict = (" (conflict)" if item.conflict else "", "yellow")
        say((id, "bold"), ("".join(rest), "dim"), one_line(item.title, 100), conflict)
    if waiting := Counter(item.kind for item in items if item.status == "pending"):
        kinds = ", ".join(f"{number} {kind}" for kind, number in waiting.items())
        note(f"{count(waiting.total(), 'item')} waiting ({kinds}). Read one with `agentx approvals show ID`.")


def _short_ids(ids: list[str]) -> list[str]:
    """Of a proposal's long id, the last words that fit, unless another id has them too."""
    ends = [found[1] if (found := _LONG_ID.fullmatch(id)) else id for id in ids]
    sizes = set(map(len, ends))
    taken = Counter(id[-size:] for id in ids for size in sizes if size <= len(id))
    return [end if taken[end] == 1 else id for id, end in zip(ids, ends, strict=True)]


def _decide(
    wiki: "Wiki",
    ids: list[str],
    agent: str | None,
    decision: "Decision",
    act: "Callable[[Wiki, ReviewItem, Decision], str]",
    status: str,
    as_json: bool,
) -> None:
    """A mistyped id stops everything before it starts. After that, one refusal does not stop the others."""
    from agentx_core.review.queue import read_queue

    queue = read_queue(wiki, everything=True, agent=agent)
    results: list[dict[str, str]] = []
    for item in dict.fromkeys([queue.find(id) for id in ids]):
        try:
            result = {"status": status, "message": act(wiki, item, decision)}
            if not as_json:
                say(as_called(result["message"]))
        except AgentxError as error:
            result = {"status": item.status, "error": str(error)}
            fail(str(error))
        results.append({"id": item.id, "kind": item.kind, **result})
    if as_json:
        print_json(results)
    raise typer.Exit(1 if any("error" in result for result in results) else 0)
