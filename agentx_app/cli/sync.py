"""`wiki sync`."""

from typing import TYPE_CHECKING, Annotated

import typer

from agentx_app.cli.options import Cwd, Dir, Json, workspace_at
from agentx_app.cli.terminal import fail, note, print_json, progress_line, say
from agentx_core.errors import ConfigError
from agentx_core.text import count, tally

if TYPE_CHECKING:
    from agentx_models.mesh import PeerReport
    from tasks.runtime import Runner


def sync(
    peer: Annotated[
        str | None, typer.Option("--peer", help="One of mesh.peers, by name or address. By default all.")
    ] = None,
    articles: Annotated[
        bool | None,
        typer.Option(
            "--articles/--no-articles",
            help="Also keep read-only copies of their public pages. By default wiki.sync.articles.",
        ),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Count what would change.")] = False,
    dir: Dir = None,
    as_json: Json = False,
    cwd: Cwd = None,
) -> None:
    """Pull raw entries, and with --articles pages, from the peers in mesh.peers."""
    from agentx_app.cli.flow_runs import run_command
    from agentx_core.mesh.run import NO_PEERS, peers_to_sync
    from agentx_core.wiki.folder import own_wiki

    workspace = workspace_at(cwd)
    if not (peers := peers_to_sync(workspace, peer)):
        raise ConfigError(
            NO_PEERS,
            """Add one: agentx config set mesh.peers.0 '{"name": "NAME", "url": "http://HOST:18800"}'""",
        )
    wiki = own_wiki(workspace, dir)

    async def work(runner: "Runner") -> int:
        from flows.sync import sync as flow

        with progress_line() as report:
            report(f"Pulling from {', '.join(each.name for each in peers)}")
            reports = await runner.run(
                flow,
                folder=str(workspace.root),
                peer=peer,
                articles=articles,
                dry_run=dry_run,
                dir=str(wiki.root) if dir else None,
            )
        if as_json:
            print_json([each.to_json() for each in reports])
        for each in reports:
            if not as_json:
                _show(each)
            _show_failures(each)
        if dry_run:
            note("This was a dry run: nothing was written.")
        return int(any(each.failed for each in reports))

    raise typer.Exit(run_command(workspace, work, in_daemons_ui=not dry_run))


def _show(report: "PeerReport") -> None:
    name, entries = (report.peer, "bold"), report.entries
    node = f" ({report.node})" if report.node not in (None, report.peer) else ""
    if report.skipped:
        say(name, f"{node}: skipped, since {report.skipped}")
        return
    if report.error and not (report.copies or entries.added):
        say(name, f"{node}: failed")
        return
    others = {"under a new id": entries.renamed, "here already": entries.known, "left out": entries.left_out}
    new = count(entries.added, "new entry")
    say(name, f"{node}: ", tally(others, new))
    for copy in report.copies:
        pages = copy.model_dump(include={"added", "updated", "removed", "unchanged"})
        say(f"Pages in @{copy.stored_as}/: {tally(pages)}", indent=2)


def _show_failures(report: "PeerReport") -> None:
    more = report.refused - len(report.problems)
    for text in (*report.problems, more and f"{more:,} more were not taken.", report.error):
        if text:
            fail(f"{report.peer}: {text}")
