"""The model is scripted: these show what code makes of its replies, and nothing of a real model."""

import json

import pytest

from tests.support.model_server import ModelServer, cut_off
from tests.support.verifying import approve, verify, waiting

GERMAN = "Der Export fehlt, #{} ist noch offen."


def reads_as(claim, quote="ist noch offen", **more):
    def reply(request):
        entry = {"claim": claim, "quote": quote, "environment": None, "version": None, **more}
        return {
            "sentences": [
                {"number": each["number"], **entry} for each in json.loads(request.user)["sentences"]
            ]
        }

    return ModelServer(reply)


def test_the_source_and_not_the_model_decides_which_claim_is_stale(project, page):
    with reads_as("open") as model:
        workspace = project(f"{GERMAN.format(12)}\n\n{GERMAN.format(13)}\n", llm=model.config("openai"))
        by_rules = verify(workspace, rules_only=True)
        assert (by_rules.counts.unclear, by_rules.checked, model.requests) == (2, 0, [])
        report = verify(workspace, propose=True)
        assert [(each.line, each.found_by) for each in report.stale] == [(1, "model")]
        assert (report.counts.fresh, report.counts.unclear) == (1, 0)
        assert not verify(workspace, propose=True, rules_only=True).withdrawn
        approve(workspace, waiting(workspace)[0])
        assert not verify(workspace, propose=True).stale
    assert page.read_text().startswith(f"~~{GERMAN.format(12)}~~ #12 has been closed since 2026-10-08.\n")
    [request] = model.requests
    assert "Add export" not in request.user


@pytest.mark.parametrize(
    "model",
    [
        lambda: reads_as("open", "is still open"),
        lambda: reads_as("open", None),
        lambda: reads_as("newest", version="2.0"),
        lambda: reads_as("not deployed", environment="staging"),
        lambda: ModelServer(lambda _: cut_off()),
    ],
)
def test_a_claim_that_the_sentence_does_not_bear_out_settles_nothing(project, model):
    with model() as server:
        report = verify(project(GERMAN.format(12), llm=server.config("openai")))
    assert (report.checked, report.counts.unclear) == (0, 1)


def test_a_line_is_asked_about_again_only_of_another_model(project):
    with reads_as("open") as model:
        for chosen in ({}, {}, {"models": {"haiku": "larger"}}):
            verify(project(GERMAN.format(12), llm=model.config("openai") | chosen))
    assert len(model.requests) == 2
