"""`agentx doctor`: try each thing that an answer depends on. One failure never hides the other results."""

import asyncio
from pathlib import Path

from agentx_core.config.doubts import doubts_about_files
from agentx_core.config.local_git import would_be_committed
from agentx_core.context.doctor import check_hooks
from agentx_core.errors import AgentxError, UsageError
from agentx_core.inference.manifest import read_manifest
from agentx_core.inference.registry import resolve_models
from agentx_core.live.reader import LiveReader
from agentx_core.llm.model import open_model
from agentx_core.schedules.doctor import check_schedules
from agentx_core.search.index import SearchIndex
from agentx_core.search.refreshing import Progress
from agentx_core.text import count
from agentx_core.wiki.access import viewer_for
from agentx_core.wiki.folder import corpora, open_wiki
from agentx_core.workspace import Workspace, open_workspace, start_folder
from agentx_models.checks import Check

_MAX_NAMED = 3


def run_checks(cwd: Path | None, dir: Path | None = None, progress: Progress | None = None) -> list[Check]:
    try:
        workspace = open_workspace(cwd)
    except UsageError:
        raise
    except AgentxError as error:
        return [_failed("Config", error)]
    local = [*_config(workspace), *_pages(workspace, dir, progress)]
    model, *others = asyncio.run(_outside(workspace))
    return [*local, model, _check_local_models(workspace), check_hooks(workspace, start_folder(cwd)), *others]


def _config(workspace: Workspace) -> list[Check]:
    if workspace.config_path is None:
        detail = "there is no agentx.json, so every setting has its default"
        first = Check(name="Config", status="warning", detail=detail, next_step="Run `agentx init`.")
    else:
        first = Check(name="Config", status="ok", detail=f"{workspace.config_path} is valid")
    doubts = [Check(name="Config", status="warning", detail=each) for each in doubts_about_files(workspace)]
    if would_be_committed(workspace.root / ".env"):
        detail = "git does not ignore .env, so a commit can publish the keys in it"
        step = "Add .env to .gitignore. If it is committed already, run `git rm --cached .env`."
        doubts.append(Check(name="Config", status="warning", detail=detail, next_step=step))
    return [first, *doubts]


def _pages(workspace: Workspace, dir: Path | None, progress: Progress | None) -> list[Check]:
    names: list[str | None] = [] if dir else [*corpora(workspace)]
    if not names or workspace.config.wiki.dir or workspace.path(".agentx/wiki").is_dir():
        names.insert(0, None)
    return [check for corpus in names for check in _folder(workspace, dir, corpus, progress)]


def _folder(
    workspace: Workspace, dir: Path | None, corpus: str | None, progress: Progress | None
) -> list[Check]:
    name = f"Pages ({corpus})" if corpus else "Pages"
    try:
        wiki, viewer = open_wiki(workspace, dir, corpus), viewer_for(workspace)
        index = SearchIndex(wiki)
        index.refresh(progress)
        pages, skipped = index.count(wiki.scope(viewer)), index.skipped_for(viewer)
    except AgentxError as error:
        return [_failed(name, error)]
    reader = f" for {viewer.agent}" if viewer.agent else ""
    if pages:
        checks = [Check(name=name, status="ok", detail=f"{count(pages, 'page')}{reader} in {wiki.root}")]
    else:
        step = "Add Markdown files there, or correct wiki.dir."
        checks = [
            Check(name=name, status="warning", detail=f"no page{reader} in {wiki.root}", next_step=step)
        ]
    if skipped:
        named = "; ".join(f"{page.path}: {page.reason.rstrip('.')}" for page in skipped[:_MAX_NAMED])
        detail = (
            f"{count(len(skipped), 'file')} skipped ({named}{'; …' if len(skipped) > _MAX_NAMED else ''})"
        )
        checks.append(Check(name=name, status="warning", detail=detail, next_step="Correct or remove each."))
    return checks


def _check_local_models(workspace: Workspace) -> Check:
    name, models = "Local models", resolve_models(workspace)
    if not models:
        return Check(name=name, status="ok", detail="switched off by wiki.search.semantic")
    step = "Run `agentx wiki index`. Until then, questions may use keywords alone."
    try:
        missing = [model.name for model in models if not read_manifest(model.directory)]
    except AgentxError as error:
        return Check(name=name, status="warning", detail=error.cause, next_step=step)
    if missing:
        return Check(
            name=name, status="warning", detail=f"not installed: {', '.join(missing)}", next_step=step
        )
    return Check(name=name, status="ok", detail=", ".join(model.name for model in models))


async def _outside(workspace: Workspace) -> list[Check]:
    model, sources, jobs = await asyncio.gather(
        _model(workspace), _sources(workspace), check_schedules(workspace)
    )
    return [model, *sources, *jobs]


async def _model(workspace: Workspace) -> Check:
    if model := open_model(workspace):
        try:
            return await model.check()
        finally:
            await model.aclose()
    detail = "none is set up, so answers quote the best passages"
    if workspace.config.llm.provider == "none":
        return Check(name="Model", status="ok", detail=detail)
    step = "For written answers, put ANTHROPIC_API_KEY in .env, or set llm.baseUrl to a local model."
    return Check(name="Model", status="warning", detail=detail, next_step=step)


async def _sources(workspace: Workspace) -> list[Check]:
    live = workspace.config.wiki.query.live
    if not live.enabled:
        detail = "switched off by wiki.query.live.enabled, so none was asked"
        return [Check(name="Live sources", status="ok", detail=detail)]
    try:
        async with LiveReader(workspace) as reader:
            return await reader.check()
    except AgentxError as error:
        return [_failed("Live sources", error)]


def _failed(name: str, error: AgentxError) -> Check:
    return Check(name=name, status="failed", detail=error.cause, next_step=error.next_step or None)
