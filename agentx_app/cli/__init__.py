"""The `agentx` command. Each module here is one command group and imports its work only when it runs."""

import os
import sys
from typing import Annotated

import typer

from agentx_app.cli import (
    absorb,
    analytics,
    approvals,
    browse,
    config,
    connect,
    console,
    context,
    daemon,
    demo,
    entries,
    evaluate,
    export,
    facts,
    feedback,
    history,
    ingest,
    knowledge,
    lint,
    mcp,
    memory,
    mining,
    promote,
    proposals,
    query,
    questions,
    report,
    schedule,
    score,
    search,
    setup,
    sql,
    summarize,
    sync,
    team,
    token,
    trace,
    usage,
    verify,
)
from agentx_app.cli.listing import list_in_sections
from agentx_app.cli.terminal import fail
from agentx_core.errors import AgentxError
from agentx_core.text import one_line
from agentx_models import __version__

app = typer.Typer(
    name="agentx",
    help="A wiki for AI agents: answers cited to the line and checked at the source.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    add_completion=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
wiki = typer.Typer(help="Ask, search and keep the wiki.", no_args_is_help=True)

app.command()(demo.demo)
app.command()(setup.init)
app.command()(setup.doctor)
app.command()(connect.connect)
app.command()(console.console)
app.command()(mcp.mcp)
app.command()(ingest.ingest)
app.command()(context.context)
app.command()(usage.usage)
app.command()(sql.sql)
app.add_typer(config.app, name="config")
app.add_typer(wiki, name="wiki")
app.add_typer(memory.app, name="memory")
app.add_typer(knowledge.app, name="knowledge")
app.add_typer(approvals.app, name="approvals")
app.add_typer(trace.app, name="trace")
app.add_typer(analytics.app, name="analytics")
app.add_typer(daemon.app, name="daemon")
app.add_typer(schedule.app, name="schedule")
app.add_typer(token.app, name="token")
wiki.command(context_settings={"allow_extra_args": True})(query.query)
wiki.command("feedback")(feedback.rate_answer)
wiki.command()(search.search)
wiki.command()(browse.read)
wiki.command()(browse.tree)
wiki.command()(browse.corpora)
wiki.command()(summarize.summarize)
wiki.command()(search.index)
wiki.command("eval")(evaluate.evaluate)
wiki.command()(score.score)
wiki.command()(entries.status)
wiki.command()(entries.entries)
wiki.command()(absorb.absorb)
wiki.command()(history.history)
wiki.command()(history.restore)
wiki.command()(questions.questions)
wiki.command()(questions.answer)
wiki.command()(promote.promote)
wiki.command()(verify.verify)
wiki.command()(lint.lint)
wiki.command()(usage.gaps)
wiki.command()(sync.sync)
wiki.command()(export.export)
wiki.add_typer(facts.app, name="facts")
wiki.add_typer(proposals.app, name="proposals")
trace.app.command()(report.lessons)
knowledge.app.command()(mining.capture)
knowledge.app.command()(mining.suggest)
knowledge.app.command()(team.push)
knowledge.app.command()(team.pull)
knowledge.app.command()(team.status)
knowledge.app.command()(team.init_repo)
knowledge.app.command()(team.refresh_docs)
list_in_sections(app)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"agentx-wiki {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    """Run the command. Whatever goes wrong reaches the user as a sentence, never as a traceback."""
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace", encoding=None if stream.isatty() else "utf-8")
    try:
        app()
    except AgentxError as error:
        fail(str(error))
        sys.exit(error.exit_code)
    except Exception as error:
        if os.environ.get("AGENTX_TRACEBACK"):
            raise
        fail(_unexpected(error))
        sys.exit(1)


def _unexpected(error: Exception) -> str:
    from agentx_core.secrets import mask

    if isinstance(error, OSError) and error.strerror:
        return (
            f"{error.filename or 'A file'}: {error.strerror}. Check the path, its rights and the free space."
        )
    detail = one_line(mask(f"{type(error).__name__}: {error}"), 300)
    return f"agentx met a fault of its own ({detail}). Run it again with AGENTX_TRACEBACK=1, and report that."
