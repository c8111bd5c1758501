"""Paying at start for what the first question would pay for."""

import asyncio
import importlib
from contextlib import suppress
from dataclasses import replace

from prefect.client.orchestration import PrefectClient

from agentx_core.answer.inquiry import Inquiry
from agentx_core.daemon.warm import Warm
from agentx_models.answers import Question
from agentx_models.pages import Viewer
from flows.query import query
from tasks.runtime import Runner, job

_SECONDS = 10


async def warm_answering(warm: Warm) -> None:
    """Answer a question with no model and no live read. A large wiki goes on indexing afterwards."""
    with suppress(Exception):
        async with asyncio.timeout(_SECONDS):
            services = warm.services()
            if services.model and not warm.workspace.config.llm.base_url:
                await asyncio.to_thread(importlib.import_module, "anthropic")
            question = Question(question="What is this wiki about?", live=False)
            inquiry = Inquiry(replace(services, model=None), Viewer(), question)
            inquiry.may_download = False
            await query.plain(inquiry)


async def warm_recording(client: PrefectClient) -> None:
    """Both ends are slow at their first run, too slow for a query to wait for. No trace is left."""
    with suppress(Exception):
        async with asyncio.timeout(_SECONDS):
            runner = Runner(patience=_SECONDS)
            await runner.run(_nothing)
            await runner.drain(_SECONDS)
    with suppress(Exception):
        async with asyncio.timeout(_SECONDS):
            await client.delete_flow((await client.read_flow_by_name(_nothing.name)).id)


@job("daemon-warm-up")
async def _nothing() -> None:
    return None
