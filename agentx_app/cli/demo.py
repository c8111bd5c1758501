"""`agentx demo`."""

import os
import shlex
import shutil
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from agentx_app.cli.local_models import install_models_or_warn
from agentx_app.cli.options import Cwd, Json
from agentx_app.cli.terminal import note, print_json, say

if TYPE_CHECKING:
    from tasks.runtime import Runner


def demo(
    claude: Annotated[
        bool, typer.Option("--claude", help="Have Claude write the answers. It needs ANTHROPIC_API_KEY.")
    ] = False,
    serve: Annotated[
        bool, typer.Option("--serve", help="Open the web console on sample data, until Ctrl-C.")
    ] = False,
    as_json: Json = False,
    cwd: Cwd = None,
) -> None:
    """Ask a sample wiki, checked against a sample tracker. Nothing of yours is read or changed."""
    if serve:
        return _serve(with_model=claude, as_json=as_json)
    from agentx_app.cli.answer_view import show_answer
    from agentx_app.cli.flow_runs import run_command
    from agentx_app.demo.sample import SCENES, sample_workspace
    from agentx_core.answer.inquiry import Inquiry
    from agentx_core.services import open_services
    from agentx_models.answers import Question
    from agentx_models.pages import Viewer

    async def work(runner: "Runner") -> int:
        from flows.query import ask

        answers = []
        async with open_services(workspace) as services:
            for number, scene in enumerate(SCENES, 1):
                inquiry = Inquiry(services, Viewer(is_person=True), Question(question=scene.question))
                answer = await ask(runner, inquiry)
                answers.append({"sample": True, "question": scene.question, **answer.to_json()})
                if not as_json:
                    say()
                    say((f"── {number}. {scene.heading} (sample data)", "bold magenta"))
                    say(("$ ", "dim"), (f'agentx wiki query "{scene.question}"', "bold"))
                    say()
                    show_answer(answer)
        print_json(answers) if as_json else _next_steps()
        return 0

    if not as_json:
        say(("This demo uses a sample wiki and a sample tracker on this machine.", "bold"))
        say("Both are invented; the search, the reads and the checks are the real ones.")
    with sample_workspace(with_model=claude) as workspace:
        install_models_or_warn(workspace)
        raise typer.Exit(run_command(workspace, work))


def _serve(*, with_model: bool, as_json: bool) -> None:
    import threading

    from agentx_app.cli.console import open_in_browser
    from agentx_app.entry import load_flows
    from agentx_core.workspace import Workspace
    from agentx_models.config import Config
    from agentx_models.environment import Variables

    def ready(link: str, folder: Path) -> None:
        if as_json:
            print_json({"sample": True, "url": link, "folder": str(folder)})
        else:
            print(link)
            # Some browsers do not return until they are closed.
            threading.Thread(target=open_in_browser, args=(link,), daemon=True).start()
        sys.stdout.flush()
        note(f"The link works once. For another: {_command()} console --cwd {shlex.quote(str(folder))}")
        note("Press Ctrl-C to stop, and to remove the sample data.")

    bare = Workspace(Path(), Config(), Variables(values=dict(os.environ)))
    bare.require_a_person("The demo's console", "Run `agentx demo` without --serve.")
    note("Making the sample data. Its pages, agents, runs and tracker are all invented.")
    install_models_or_warn(bare)
    load_flows(bare)
    from agentx_app.demo.serving import serve_demo

    serve_demo(ready, with_model=with_model)


def _command() -> str:
    return "agentx" if shutil.which("agentx") == sys.argv[0] else shlex.quote(sys.argv[0])


def _next_steps() -> None:
    command = _command()
    say()
    say(("── Try your own folder", "bold magenta"))
    say(f'{command} wiki query "your question" --dir path/to/docs', indent=2, wrap=False)
    say("To check answers against your own tracker, run this in your repository:")
    say(f"{command} init && {command} doctor", indent=2, wrap=False)
