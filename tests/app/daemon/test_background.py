"""What the daemon does after a turn and between requests."""

import threading
from types import SimpleNamespace

import pytest

from agentx_app.daemon import upkeep
from agentx_app.daemon.events import Events
from agentx_app.daemon.extractor import Extractor, log
from agentx_app.daemon.settings import Settings
from agentx_core.memory.inbox import enqueue
from agentx_core.wiki.folder import own_wiki
from tests.support.entity_facts import add
from tests.support.model_server import ModelServer, cut_off
from tests.support.prefect_server import eventually
from tests.support.remembering import turn


@pytest.mark.anyio
async def test_a_failed_extraction_is_logged_once(make_workspace, monkeypatch):
    logged = []
    monkeypatch.setattr(log, "warning", lambda form, text: logged.append(form % text))
    with ModelServer(cut_off()) as model:
        workspace = make_workspace(config={"llm": model.config("openai")})
        enqueue(own_wiki(workspace), [turn(1, "Deploys happen on Tuesdays.")])
        extractor = Extractor(Settings(workspace, Events()))
        for _ in range(2):
            extractor.wake(["ops"])
            await extractor._task
    assert len(model.requests) == 2 and len(logged) == 1 and "cut off" in logged[0]


def test_the_analytics_store_is_kept_up_even_after_a_fault(make_workspace, monkeypatch):
    workspace, calls, twice = make_workspace(), [], threading.Event()

    def keep_up(given):
        calls.append(given.root)
        if len(calls) == 1:
            raise RuntimeError
        twice.set()

    monkeypatch.setattr(upkeep, "keep_up", keep_up)
    monkeypatch.setattr(upkeep, "capture_if_due", lambda workspace: None)
    monkeypatch.setattr(upkeep, "_ANALYTICS_SECONDS", 0.01)
    work = upkeep.Upkeep(SimpleNamespace(settings=Settings(workspace, Events()), problems={}))
    work.start()
    try:
        assert twice.wait(10) and set(calls) == {workspace.root}
    finally:
        work.stop()


def test_facts_are_captured_and_indexed_between_questions(make_workspace, monkeypatch):
    workspace = make_workspace(config={"wiki": {"verify": {"schedule": "0 23 * * *"}}})
    monkeypatch.setattr(upkeep, "_ANALYTICS_SECONDS", 0.01)
    monkeypatch.setattr(upkeep, "_ROUND_SECONDS", 0.01)
    settings = Settings(workspace, Events())
    add(workspace, "Port 80")
    (facts := settings.warm.services().index.facts).refresh()
    work = upkeep.Upkeep(SimpleNamespace(settings=settings, problems={}))
    work.start()
    try:
        # A search does not refresh an index that has been read once.
        assert eventually(lambda: facts.search("wiki verify schedule", 1))
    finally:
        work.stop()
