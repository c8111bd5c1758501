"""Checked facts in answers. The scripted model proves the plumbing and the proof, not answer quality."""

import json

import pytest

from agentx_core.wiki.folder import own_wiki
from agentx_core.workspace import open_workspace
from tests.support.asking import ask, claim, live, script
from tests.support.fact_ledgers import days_ago, record
from tests.support.fake_gitlab import FakeGitLab

QUEUE = {"queue.md": "# Queue\n\nThe queue region is east. Restart it with queuectl.\n"}
REGION = "Which region is the queue in?"


def moved(workspace):
    wiki = own_wiki(workspace)
    record(wiki, "queue · region: east", checked_at="2020-05-01")
    record(wiki, "queue · region: west", checked_at="2020-05-09")
    record(wiki, "cache · region: north")
    return wiki


def assert_proved(wiki, citation):
    lines = (wiki.home / citation.path.removeprefix("@shared/")).read_text("utf-8-sig").split("\n")
    cited = "\n".join(lines[citation.line_start - 1 : citation.line_end])
    assert citation.quote in cited and citation.fact.id in cited


@pytest.mark.parametrize("deep", [False, True])
def test_a_fresh_fact_outranks_a_page(make_workspace, deep):
    wiki = moved(make_workspace(QUEUE))
    answer = ask(wiki.workspace, REGION, deep=deep)
    [citation], [stale] = answer.citations, answer.stale

    assert answer.answer.split("\n") == [
        f"queue · region: west (checked 2020-05-09 00:00 UTC by ops; source: the console) [{citation.place}]",
        "Line 3 of queue.md is out of date.",
    ]
    assert (answer.confidence, answer.basis, stale.fact_id) == ("certain", "pages", citation.fact.id)
    assert [old.value for old in citation.fact.history] == ["east"]
    assert_proved(wiki, citation)


@pytest.mark.parametrize(
    "saved",
    [
        lambda data: json.dumps(data),
        lambda data: "\ufeff" + json.dumps(data, indent=4, sort_keys=True).replace("\n", "\r\n"),
    ],
)
def test_a_fact_answers_with_no_page_however_the_ledger_is_laid_out(make_workspace, gitlab, saved):
    wiki = moved(make_workspace({}, live(gitlab)))
    record(wiki, 'queue · owner: Zoë "{Z}" B', source="{chat} (live)")
    path = wiki.home / "_facts.json"
    path.write_bytes(saved(json.loads(path.read_text())).encode())
    answer = ask(wiki.workspace, "What is the queue's region, and who owns it?")

    assert [citation.fact.value for citation in answer.citations] == ["west", 'Zoë "{Z}" B']
    assert (answer.status, answer.basis, gitlab.requests) == ("ok", "pages", [])
    assert "(live)" not in answer.answer
    for citation in answer.citations:
        assert_proved(wiki, citation)


@pytest.mark.parametrize(
    "options", [{"checked_at": None}, {"checked_at": days_ago(3), "volatility": "deploy"}]
)
def test_a_stale_or_undated_fact_is_unverified_and_outranks_nothing(make_workspace, options):
    workspace = make_workspace(QUEUE)
    record(own_wiki(workspace), "queue · region: west", **options)
    answer = ask(workspace, REGION)

    assert "The queue region is east. (unverified" in answer.answer
    assert "queue · region: west (UNVERIFIED: " in answer.answer.split("\n")[-1]
    assert (answer.confidence, answer.stale, answer.claims[-1].unverified) == ("partial", (), True)


def test_a_disputed_fact_is_not_certain(make_workspace):
    wiki = moved(make_workspace())
    question = record(wiki, "queue · region: south", checked_at=None).question
    answer = ask(wiki.workspace, REGION)
    assert (answer.confidence, f"disputed in open question {question.id}" in answer.answer) == (
        "partial",
        True,
    )


@pytest.mark.parametrize(
    "question", ["How long are backups kept?", "When does the rota change?", "Who is Kim?"]
)
def test_unrelated_facts_change_nothing(make_workspace, pages, question):
    workspace = make_workspace({**pages, **QUEUE})
    before = ask(workspace, question)
    record(moved(workspace), "backups · owner: Platform")
    assert ask(workspace, question).model_copy(update={"id": before.id, "trace": before.trace}) == before


def test_a_corrected_line_is_not_quoted_in_passing(make_workspace):
    answer = ask(moved(make_workspace(QUEUE)).workspace, "How do I restart the queue?")
    assert answer.answer == "Restart it with queuectl. [queue.md:3-3]\nLine 3 of queue.md is out of date."


@pytest.mark.parametrize(
    "table",
    [
        "| Service | Region | Port |\n|-|-|-|\n| cache | north | 1 |\n| queue | south | 2 |\n",
        "| Queue | Value |\n|-|-|\n| Port | 1 |\n| Region | south |\n",
    ],
)
def test_a_row_of_a_table_is_corrected(make_workspace, table):
    answer = ask(moved(make_workspace({"queue.md": f"# Queue\n\n{table}"})).workspace, REGION)
    assert [item.line for item in answer.stale] == [6]


def test_a_live_read_outranks_the_fact_and_the_page(make_workspace, gitlab):
    workspace = make_workspace({"a.md": "# Export\n\nMerge request !57 is still open.\n"}, live(gitlab))
    record(own_wiki(workspace), "merge request !57 · status: open")
    answer = ask(workspace, "What is the status of merge request !57?")

    assert [(item.live, "was merged" in item.text or "merged" in item.text) for item in answer.claims] == [
        (True, True)
    ]
    assert [item.path for item in answer.stale] == ["a.md", "@shared/_facts.json"]


@pytest.mark.parametrize(("subject", "overruled"), [("Harbor Billing", True), ("Postgres", False)])
def test_a_version_is_read_at_the_source_that_the_subject_names(make_workspace, subject, overruled):
    with FakeGitLab("harbor/billing") as host:
        host.deploy("production", ref="v7.0.0")
        workspace = make_workspace({}, live(host))
        record(own_wiki(workspace), f"{subject} · production version: 2.4.1")
        answer = ask(workspace, f"What is the production version of {subject}?")

    assert (bool(answer.stale), "2.4.1" not in answer.answer) == (overruled, overruled)
    assert not overruled or (answer.claims[0].live and "7.0.0" in answer.answer)


def test_a_damaged_ledger_is_only_a_warning(make_workspace):
    wiki = moved(make_workspace(QUEUE))
    (wiki.home / "_facts.json").write_text("{")
    answer = ask(wiki.workspace, REGION)
    assert (answer.status, "east" in answer.answer) == ("ok", True)
    assert ["_facts.json" in warning for warning in answer.warnings] == [True]


def test_own_only_leaves_the_shared_ledger_out(agentx_folder):
    workspace, question = open_workspace(agentx_folder), "What is the host of the staging cluster?"
    assert ask(workspace, question).citations[0].fact
    assert not any(citation.fact for citation in ask(workspace, question, own_only=True).citations)


@pytest.mark.parametrize("deep", [False, True])
def test_a_model_cannot_give_the_pages_value(make_workspace, model, deep):
    drafts = script(claim("The queue region is east.", "queue.md:3-3", "The queue region is east."))
    parts = {"assumptions": [], "questions": [REGION]}
    model.script = lambda request: parts if request.schema_name == "Parts" else drafts(request)
    answer = ask(moved(make_workspace(QUEUE, {"llm": model.config("openai")})).workspace, REGION, deep=deep)

    assert [item.text for item in answer.claims] == ["queue · region: west"]
    assert [item.line for item in answer.stale] == [3]


@pytest.mark.parametrize(("chosen", "texts"), [([1], ["queue · region: west"]), ([], []), ([9], [])])
def test_a_model_chooses_a_fact_and_code_words_it(make_workspace, model, chosen, texts):
    model.script = script(*([{**claim("It sits on Mars."), "facts": chosen}] if chosen else []))
    wiki = moved(make_workspace({}, {"llm": model.config("openai")}))
    answer = ask(wiki.workspace, "Which part of the world serves the queue?")
    assert [item.text for item in answer.claims] == texts


def test_a_fact_that_changes_during_the_question_is_not_given(make_workspace, model):
    wiki, drafts = moved(make_workspace(QUEUE, {"llm": model.config("openai")})), script()

    def meanwhile(request):
        record(wiki, "queue · region: south")
        return drafts(request)

    model.script = meanwhile
    answer = ask(wiki.workspace, REGION)
    assert (answer.claims, "changed during the question" in answer.warnings[0]) == ((), True)


def test_a_secret_in_the_ledger_reaches_neither_answer_nor_model(make_workspace, model):
    wiki, prompts = moved(make_workspace(QUEUE, {"llm": model.config("openai")})), []
    path, drafts = wiki.home / "_facts.json", script()
    path.write_text(path.read_text().replace("west", "postgres://app:made-up-pw9@db.example/x"))
    model.script = lambda request: prompts.append(repr(request)) or drafts(request)
    answer = ask(wiki.workspace, REGION)
    assert "queue region is east" in prompts[-1] and "made-up" not in f"{prompts}{answer}"


def test_a_subject_may_hold_a_letter_that_is_no_word(make_workspace, gitlab):
    workspace = make_workspace({}, live(gitlab))
    record(own_wiki(workspace), "queue \u0640 main · region: west")
    assert "region: west" in ask(workspace, "Which region is the main queue in?").answer
