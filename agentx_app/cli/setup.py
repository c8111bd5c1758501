"""`agentx init` and `agentx doctor`."""

import json
import shlex
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from agentx_app.cli.local_models import install_models_or_warn
from agentx_app.cli.options import Cwd, Dir, Json
from agentx_app.cli.terminal import as_called, fail, print_json, progress_bar, say
from agentx_core.errors import UsageError
from agentx_core.text import count, one_line

if TYPE_CHECKING:
    from agentx_core.config.starting import Draft
    from agentx_core.schedules.jobs import Job

_MARKS = {"ok": ("✓", "green"), "warning": ("!", "yellow"), "failed": ("✗", "bold red")}


def init(
    dir: Dir = None,
    yes: Annotated[
        bool, typer.Option("--yes", "-y", help="Accept what is offered: the git remote and the nightly jobs.")
    ] = False,
    no_live: Annotated[
        bool, typer.Option("--no-live", help="Do not offer the git remote as a source.")
    ] = False,
    no_schedule: Annotated[bool, typer.Option("--no-schedule", help="Do not offer nightly jobs.")] = False,
    cwd: Annotated[
        Path | None, typer.Option("--cwd", help="Where to write agentx.json. By default, here.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Write an agentx.json for this folder, and download the local models."""
    from dataclasses import replace

    from agentx_core.config.starting import draft_config, write_config
    from agentx_core.schedules.jobs import JOBS
    from agentx_core.workspace import open_workspace

    draft = draft_config(cwd, dir)
    offered = None if no_live else draft.source
    asks = not yes and not as_json and sys.stdin.isatty() and sys.stdout.isatty()
    if asks and dir is None:
        draft = _ask_folder(draft)
    accepted = offered and (yes or (asks and typer.confirm(f"Read {_named(offered)} live?", default=True)))
    possible = [] if no_schedule else [job for job in JOBS if not job.needs_peers]
    ready = [job for job in possible if accepted or not job.needs_source]
    jobs = tuple(ready) if yes or (asks and ready and _ask_jobs(ready)) else ()
    draft = replace(draft, source=offered if accepted else None, jobs=jobs)
    write_config(draft)
    install_models_or_warn(open_workspace(draft.path.parent))
    if as_json:
        print_json(
            {"path": str(draft.path), "pages": draft.pages, "config": draft.settings, "remote": offered}
        )
        return
    say(("✓", "green"), f" Wrote {draft.path}")
    say(f"Pages: {count(draft.pages, 'page')} in {draft.dir}", indent=2)
    if draft.include:
        say(f"Also included: {', '.join(draft.include)}", indent=2)
    say(f"Live source: {_named(draft.source) if draft.source else 'none'}", indent=2)
    nightly = ", ".join(f"{job.name} at {job.usual_time}" for job in _through_the_night(jobs))
    say(f"Nightly: {nightly or 'nothing'}", indent=2)
    say()
    say(("Next:", "bold"))
    for step in _next_steps(draft, None if accepted or asks else offered):
        say(as_called(step), indent=2, wrap=False)
    if jobs:
        say(as_called("Run the nightly jobs: agentx daemon start --detach"), indent=2, wrap=False)
    declined = asks and not jobs
    for job in (job for job in possible if job not in jobs and not declined):
        command = f'agentx config set {job.key}.schedule "{job.usual_schedule}"'
        when = "each night" if job in ready else "each night, once one is listed"
        say(as_called(f"{job.description} {when}: {command}"), indent=2, wrap=False)


def _through_the_night(jobs: "Iterable[Job]") -> "list[Job]":
    return sorted(jobs, key=lambda job: (job.usual_time < "12:00", job.usual_time))


def _ask_jobs(jobs: "list[Job]") -> bool:
    for job in _through_the_night(jobs):
        say(f"{job.usual_time}  {job.description}", indent=2)
    return typer.confirm("Run these each night? With a model set, some of them call it.", default=True)


def _ask_folder(draft: "Draft") -> "Draft":
    from agentx_core.config.starting import with_folder

    while True:
        answer = typer.prompt("Folder of the pages", default=draft.dir).strip()
        try:
            return draft if answer == draft.dir else with_folder(draft, Path(answer))
        except UsageError as error:
            fail(error.cause)


def _named(source: dict[str, Any]) -> str:
    return one_line(f"{source['repos'][0]} at {source.get('url') or source.get('apiUrl') or 'github.com'}")


def _next_steps(draft: "Draft", unasked: dict[str, Any] | None) -> list[str]:
    steps = [] if draft.pages else [f"Put Markdown pages in {draft.dir}."]
    key = "wiki.query.live.sources.0"
    if unasked:
        steps.append(
            f"To read the git remote live: agentx config set {key} {shlex.quote(json.dumps(unasked))}"
        )
    elif draft.source and draft.source.keys() == {"type", "repos"}:
        steps.append("For a private repository, put a read-only GITHUB_TOKEN in .env.")
    elif draft.source:
        steps.append(
            "For a private repository, put WIKI_TOKEN in .env and run: "
            f"agentx config set {key}.tokenEnv WIKI_TOKEN"
        )
    elif draft.guess:
        steps.append(
            "The git remote's name does not tell its type. To read it live, if it is GitLab "
            "(for Gitea change the type; for GitHub Enterprise, also give apiUrl in place of url): "
            f"agentx config set {key} {shlex.quote(json.dumps(draft.guess))}"
        )
    else:
        entry = json.dumps({"type": "gitlab", "url": "https://HOST", "repos": ["OWNER/NAME"]})
        steps.append(
            f"To check answers at a tracker (github, gitlab or gitea): agentx config set {key} '{entry}'"
        )
    if not draft.workspace.env.get("ANTHROPIC_API_KEY"):
        steps.append(
            "For written answers, put ANTHROPIC_API_KEY in .env, or set llm.baseUrl to a local model."
        )
    if draft.pages:
        steps.append("Embed the pages, so that questions find them by meaning: agentx wiki index")
    return [*steps, "Check the setup: agentx doctor", 'Ask: agentx wiki query "your question"']


def doctor(dir: Dir = None, cwd: Cwd = None, as_json: Json = False) -> None:
    """Try the settings, the pages, the model and each source, and say what to do about any that fails."""
    from agentx_core.doctor import run_checks

    with progress_bar("Indexing") as progress:
        checks = run_checks(cwd, dir, progress)
    failed = any(check.status == "failed" for check in checks)
    if as_json:
        print_json({"ok": not failed, "checks": [check.to_json() for check in checks]})
    for check in () if as_json else checks:
        say(_MARKS[check.status], " ", (check.name, "bold"), as_called(f": {check.detail}"))
        if check.next_step:
            say((as_called(check.next_step), "dim"), indent=2)
    if failed:
        raise typer.Exit(1)
