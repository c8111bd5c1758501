"""Follow-ups through the query flow, and the answer store behind them."""

import json
import stat
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
import time_machine

from agentx_core.analytics.retention import drop_expired
from agentx_core.analytics.store import Store
from agentx_core.query import history
from agentx_core.query.history import AnswerNotFound, AnswerStore
from agentx_models.environment import Variables
from agentx_models.pages import Viewer
from tests.support.asking import ask, live, script
from tests.support.fake_github import FakeGitHub
from tests.support.model_server import http_error
from tests.support.trace_store import rows

ROUNDING_PAGE = "# Currency rounding\n\nThe rounding change is in merge request !61.\n"
ROUNDING = "Is the rounding change deployed?"
BACKUPS = "How long are backups kept?"


@pytest.fixture
def make_billing_workspace(make_workspace, pages, gitlab):
    gitlab.merge_request(61, "Round per invoice", "merged", on="2026-10-09")
    merged_page = "# Logo\n\nThe logo was merged as !57, and it was merged late.\n"
    all_pages = {**pages, "rounding.md": ROUNDING_PAGE, "logo.md": merged_page}
    return lambda **config: make_workspace(all_pages, {**live(gitlab), **config})


def run_as_agent(workspace, agent_id):
    return replace(workspace, env=Variables(values={**workspace.env.values, "AGENTX_AGENT_ID": agent_id}))


def script_rewrite(response):
    default_script = script()
    return lambda request: (
        response if request.schema_name == "StandaloneQuestion" else default_script(request)
    )


def test_chain_of_follow_ups_tracks_the_change(make_billing_workspace):
    workspace = make_billing_workspace()
    first = ask(workspace, ROUNDING)
    assert "standaloneQuestion" not in first.to_json()

    merged = ask(workspace, "When was it merged?", follow_up=first.id)
    assert merged.standalone_question == "When was the rounding change merged (!61)?"
    assert "2026-10-09" in merged.claims[0].text and "2026-10-07" not in merged.answer

    staging = ask(workspace, "and in staging?", follow_up=merged.id)
    assert staging.standalone_question == "Is the rounding change deployed in staging (!61)?"
    assert "!61" in staging.claims[0].text and "not deployed in" in staging.claims[0].text

    swapped = ask(workspace, "and the export fix?", follow_up=staging.id)
    assert swapped.standalone_question == "Is the export fix deployed in staging?"
    assert "2026-10-07" in ask(workspace, "When was it merged?", follow_up=swapped.id).claims[0].text

    unrelated = ask(workspace, BACKUPS, follow_up=swapped.id)
    assert unrelated.standalone_question == BACKUPS and "35 days" in unrelated.answer
    assert rows(
        workspace, f"SELECT question, previous_query_id FROM queries WHERE query_id = '{merged.id}'"
    ) == [(merged.standalone_question, first.id)]


def test_reference_in_a_quoted_passage_is_carried(make_billing_workspace):
    workspace = make_billing_workspace()
    first = ask(workspace, "Where is the currency rounding change?", live=False)
    assert "!61" in ask(workspace, "Is that deployed?", follow_up=first.id).standalone_question


def test_reference_names_its_repository_when_several_are_listed(make_workspace, gitlab):
    with FakeGitHub("acme/web") as github:
        github.merge_request(57, "Dark mode", "merged", on="2026-09-01")
        page = "# Dark mode\n\nThe dark mode change is PR acme/web#57.\n"
        workspace = make_workspace({"dark.md": page}, live(gitlab, github))
        first = ask(workspace, "Is the dark mode change merged?")
        answer = ask(workspace, "When was it merged?", follow_up=first.id)
    assert answer.standalone_question == "When was the dark mode change merged (PR acme/web#57)?"
    assert "2026-09-01" in answer.answer and "2026-10-07" not in answer.answer


@pytest.mark.parametrize("question", ["When was it merged?", "Was that merged?", "Was the change merged?"])
def test_unresolved_anaphor_is_never_certain(make_billing_workspace, question):
    answer = ask(make_billing_workspace(), question)
    assert answer.confidence != "certain"
    assert not answer.claims or any("does not name its subject" in text for text in answer.warnings)


def test_model_rewrites_follow_up(make_billing_workspace, model):
    first = ask(make_billing_workspace(), ROUNDING)
    model.script = script_rewrite({"question": "When did the rounding change land?", "same_subject": True})
    workspace = make_billing_workspace(llm=model.config("openai"))

    answer = ask(workspace, "When did that go in?", follow_up=first.id)

    assert answer.standalone_question == "When did the rounding change land (!61)?"
    assert json.loads(model.requests[0].user)["references"] == ["!61"]
    assert rows(workspace, "SELECT query_id FROM model_calls WHERE purpose = 'rewriter'") == [(answer.id,)]


@pytest.mark.parametrize(
    "response",
    [
        http_error(400),
        {"question": " ", "same_subject": True},
        {"question": "When was it merged?", "same_subject": True},
        {"question": "When was !57 merged?", "same_subject": True},
    ],
)
def test_rules_replace_a_failed_or_invalid_rewrite(make_billing_workspace, model, response):
    first = ask(make_billing_workspace(), ROUNDING)
    model.script = script_rewrite(response)
    answer = ask(
        make_billing_workspace(llm=model.config("openai")), "When was it merged?", follow_up=first.id
    )
    assert answer.standalone_question == "When was the rounding change merged (!61)?"
    assert any("rules stood in" in warning for warning in answer.warnings)


def test_restricted_answer_is_not_sent_to_the_rewriter(make_workspace, model):
    page = "---\naccess: private\nowner: ops\n---\n# Takeover\n\nThe takeover target is Zephyrcorp.\n"
    first = ask(make_workspace({"deal.md": page}), "What is the takeover target?", agent="ops")
    assert "Zephyrcorp" in first.answer
    model.script = script_rewrite({"question": "Who owns the takeover target?", "same_subject": True})
    ask(
        make_workspace(config={"llm": model.config("openai")}),
        "Who owns it?",
        agent="ops",
        follow_up=first.id,
    )
    assert "Zephyrcorp" not in model.requests[0].user


def test_references_are_dropped_once_their_page_is_hidden(make_billing_workspace):
    workspace = make_billing_workspace()
    first = ask(workspace, ROUNDING)
    (workspace.root / "docs/rounding.md").write_text(
        f"---\naccess: private\nowner: ops\n---\n{ROUNDING_PAGE}"
    )
    assert "61" not in ask(workspace, "When was it merged?", follow_up=first.id).standalone_question


def test_only_the_asker_can_load_an_answer(make_workspace, pages):
    workspace = make_workspace(pages)
    store = AnswerStore(workspace)
    agent_answer_id = ask(run_as_agent(workspace, "ops"), BACKUPS).id
    person_answer_id = ask(workspace, BACKUPS, agent="ops").id

    for viewer in (Viewer(agent="ops"), Viewer(agent="ops", is_person=True), Viewer(operator=True)):
        assert store.load(agent_answer_id, viewer).question == BACKUPS
    for answer_id, viewer in (
        (agent_answer_id, Viewer(agent="sales", home="ops")),
        (agent_answer_id, Viewer()),
        (agent_answer_id, Viewer(is_person=True)),
        (agent_answer_id, Viewer(home="ops", is_peer=True)),
        (person_answer_id, Viewer(agent="ops")),
        ("../../tokens", Viewer(operator=True)),
        ("", Viewer(operator=True)),
    ):
        with pytest.raises(AnswerNotFound):
            store.load(answer_id, viewer)


def test_stored_answer_is_private_and_masked(make_workspace, pages):
    workspace = make_workspace(pages)
    answer = ask(workspace, "Are backups of postgres://app:made-up-pw9@db/x kept?")
    [path] = Store(workspace).answers.rglob("*.json")
    assert stat.S_IMODE(path.stat().st_mode) == 0o600 and "made-up" not in path.read_text()
    path.write_text('{"id": "trunc')
    with pytest.raises(AnswerNotFound):
        ask(workspace, "Where?", follow_up=answer.id)


def test_failed_write_is_a_warning(make_workspace, pages):
    workspace = make_workspace(pages)
    Store(workspace).create()
    Store(workspace).answers.write_text("not a directory")
    answer = ask(workspace, BACKUPS)
    assert "35 days" in answer.answer and answer.id is None
    assert any("was not stored" in text and "cannot be written" in text for text in answer.warnings)


def test_shard_evicts_its_oldest_answer(make_workspace, pages, monkeypatch):
    monkeypatch.setattr(history, "SHARD_CAPACITY", 2)
    answer_ids = [f"{number:016x}" for number in range(3)]
    monkeypatch.setattr("flows.query.generate_answer_id", iter(answer_ids).__next__)
    workspace = make_workspace(pages)
    for _ in answer_ids:
        ask(workspace, BACKUPS)
    assert sorted(path.stem for path in Store(workspace).answers.rglob("*.json")) == answer_ids[1:]


def test_retention_expires_answers(make_workspace, pages):
    workspace = make_workspace(pages, {"wiki": {"analytics": {"retentionDays": 7}}})
    answer = ask(workspace, BACKUPS)
    drop_expired(workspace)
    assert AnswerStore(workspace).load(answer.id, Viewer(is_person=True))
    with time_machine.travel(datetime.now(UTC) + timedelta(days=9)):
        with pytest.raises(AnswerNotFound):
            AnswerStore(workspace).load(answer.id, Viewer(is_person=True))
        drop_expired(workspace)
    assert list(Store(workspace).answers.rglob("*.json")) == []
