"""`agentx wiki query`."""

from contextlib import suppress
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from agentx_app.cli.options import Agent, Corpus, Cwd, Dir, Json, Private, wiki_at
from agentx_app.cli.terminal import fail, note, print_json, progress_line, warn
from agentx_core.errors import UsageError

if TYPE_CHECKING:
    from agentx_core.workspace import Workspace
    from agentx_models.answers import Answer
    from tasks.runtime import Runner


class Method(StrEnum):
    auto = "auto"
    summaries = "summaries"
    catalog = "catalog"


MethodOption = Annotated[
    Method | None,
    typer.Option("--method", help="Pick pages by their summaries and text, or by their titles."),
]
NoLive = Annotated[bool, typer.Option("--no-live", help="Answer from the pages alone.")]
NoNotes = Annotated[bool, typer.Option("--no-notes", help="Leave the agent's notes out.")]
OwnOnly = Annotated[
    bool, typer.Option("--own-only", help="Leave other agents' pages and the shared store out.")
]
Deep = Annotated[bool, typer.Option("--deep", help="Split the question, and look into each part.")]
Linked = Annotated[
    int | None, typer.Option("--linked", min=0, max=50, help="Also open this many linked pages.")
]
SelectorModel = Annotated[str | None, typer.Option("--selector-model", help="The model that picks pages.")]
SynthModel = Annotated[str | None, typer.Option("--synth-model", help="The model that writes the answer.")]


def query(
    ctx: typer.Context,
    question: Annotated[str, typer.Argument(help="The question, in quotes.")],
    follow_up: Annotated[
        str | None,
        typer.Option("--follow-up", metavar="ID", help="Read the question as a follow-up to this answer."),
    ] = None,
    agent: Agent = None,
    private: Private = False,
    method: MethodOption = None,
    no_live: NoLive = False,
    no_notes: NoNotes = False,
    own_only: OwnOnly = False,
    deep: Deep = False,
    linked: Linked = None,
    selector_model: SelectorModel = None,
    synth_model: SynthModel = None,
    max_candidates: Annotated[int | None, typer.Option(min=1, max=50, help="The most pages to pick.")] = None,
    max_hops: Annotated[int, typer.Option(min=0, max=3, help="Links to follow, with --method catalog.")] = 2,
    max_articles: Annotated[
        int, typer.Option(min=1, max=50, help="Pages to open, with --method catalog.")
    ] = 8,
    trace: Annotated[
        bool, typer.Option("--trace", help="Also show the steps, their time and their cost.")
    ] = False,
    as_json: Json = False,
    dir: Dir = None,
    corpus: Corpus = None,
    cwd: Cwd = None,
) -> None:
    """Answer a question, cited to the line and checked at the source."""
    from agentx_app.client import DaemonUnavailable, find_daemon
    from agentx_core.answer.limits import checked_question
    from agentx_models.answers import Question

    # Joining the words would also swallow a folder that was meant for --dir.
    if ctx.args:
        raise UsageError(
            "More words follow the question.", "Put the whole question in quotes, and a folder after --dir."
        )
    options = Question(
        question=checked_question(question),
        method=method.value if method else None,
        live=not no_live,
        notes=not no_notes,
        own_only=own_only,
        deep=deep,
        linked=linked,
        max_candidates=max_candidates,
        max_hops=max_hops,
        max_articles=max_articles,
        selector_model=selector_model,
        synth_model=synth_model,
        follow_up=follow_up,
    )
    wiki, viewer = wiki_at(cwd, dir, corpus, agent, private)
    workspace = wiki.workspace
    if follow_up is not None:
        from agentx_core.query.history import AnswerStore

        # Reject a bad id before Prefect is imported.
        AnswerStore(workspace).load_for_follow_up(follow_up, viewer)
    if daemon := find_daemon(workspace):
        with suppress(DaemonUnavailable):
            with progress_line() as progress:
                answer = daemon.ask(options, viewer, dir=dir, corpus=corpus, progress=progress)
            raise typer.Exit(_show(answer, as_json, trace, workspace))

    from agentx_app.cli.flow_runs import run_command
    from agentx_core.answer.inquiry import Inquiry
    from agentx_core.inference.registry import preload_models, resolve_models
    from agentx_core.services import open_services
    from agentx_core.wiki.vectors.settings import get_embedder_name

    services = open_services(workspace, dir, corpus)
    # The models load while Prefect is imported.
    preload_models(resolve_models(workspace, get_embedder_name(wiki)))

    async def work(runner: "Runner") -> int:
        from flows.query import ask

        async with services:
            with progress_line() as progress:
                answer = await ask(runner, Inquiry(services, viewer, options, progress))
        return _show(answer, as_json, trace, workspace)

    raise typer.Exit(run_command(workspace, work))


def _show(answer: "Answer", as_json: bool, trace: bool, workspace: "Workspace") -> int:
    """Print the answer, and return the exit status."""
    from agentx_app.cli.answer_view import show_answer

    if as_json:
        warn(*answer.warnings)
        print_json(answer.to_json())
    elif not answer.error:
        show_answer(answer, trace=trace)
        live = workspace.config.wiki.query.live
        if trace and not (live.enabled and live.sources):
            why = "wiki.query.live.sources is empty" if live.enabled else "wiki.query.live.enabled is false"
            note(f"Nothing is read at the source, since {why}.")
        if answer.id:
            note(
                f"Answer id {answer.id}: continue with --follow-up ID, "
                "or rate it with `agentx wiki feedback ID --right|--wrong`."
            )
    if answer.error:
        fail(answer.error)
    return 1 if answer.error else 0
