"""`agentx context`."""

from typing import Annotated

import typer

from agentx_app.cli.options import Agent, Cwd, Dir, Json, workspace_at
from agentx_app.cli.terminal import note, print_json, say, warn
from agentx_core.text import count


def context(
    message: Annotated[str, typer.Argument(help="The task. Leave it out for the start of a session.")] = "",
    agent: Agent = None,
    session: Annotated[
        str | None,
        typer.Option(
            "--session", help="The conversation's id: nothing is given twice, and ids are recorded."
        ),
    ] = None,
    task: Annotated[
        str | None, typer.Option("--task", help="With --session: the id of the task that gets the block.")
    ] = None,
    fresh: Annotated[
        bool, typer.Option("--fresh", help="With --session: it has lost its context, so give it again.")
    ] = False,
    max_tokens: Annotated[
        int | None, typer.Option("--max-tokens", help="The block's size. By default wiki.context.maxTokens.")
    ] = None,
    failed_tool: Annotated[
        str | None, typer.Option("--failed-tool", help="A tool that just failed, to get its lessons.")
    ] = None,
    error: Annotated[str | None, typer.Option("--error", help="What that tool said.")] = None,
    dir: Dir = None,
    as_json: Json = False,
    cwd: Cwd = None,
) -> None:
    """Print what an agent should know before a task: checked facts, its notes, and lessons."""
    from agentx_core.context.building import build_context
    from agentx_core.context.request import Request, agent_of
    from agentx_core.wiki.access import viewer_for
    from agentx_core.wiki.folder import own_wiki

    workspace = workspace_at(cwd)
    viewer = viewer_for(workspace, agent)
    request = Request(
        agent=agent_of(viewer),
        message=message,
        session=session,
        task=task,
        fresh=fresh,
        failed_tool=failed_tool,
        error=error,
        max_tokens=max_tokens,
    )
    block = build_context(own_wiki(workspace, dir), request)
    warn(*block.warnings)
    if as_json:
        print_json(block.to_json())
        return
    if block.text:
        say(block.text)
    else:
        note("Nothing new fits.")
    if block.dropped:
        note(f"{count(len(block.dropped), 'item')} did not fit in {block.max_tokens:,} tokens.")
