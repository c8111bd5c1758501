import json
import stat

import pytest

from agentx_core.analytics.spool import record_tasks
from agentx_core.analytics.traces import read_tasks
from agentx_core.capture.ingest import ingest
from agentx_core.lessons.fitting import lessons_for
from agentx_core.lessons.trigger_training import train_triggers
from agentx_core.lessons.triggers import (
    Classifier,
    Trigger,
    extract_term_features,
    get_triggers_path,
    read_triggers,
    write_triggers,
)
from agentx_core.wiki.folder import own_wiki
from agentx_core.workspace import open_workspace
from tests.support.tracing import bad, decide, ok, promote, ran, rejected_push, task

BOOKING_PROMPTS = [
    "I want to book a flight to Denver for Zephyrcorp",
    "Can you book me a one-way flight to Boston for Zephyrcorp?",
    "I need a round-trip ticket to Miami in economy for Zephyrcorp",
    "Please book a ticket from Austin to Seattle",
    "Get me a one-way ticket to Chicago on Friday",
    "I'd like to buy a plane ticket to Dallas",
]
OTHER_PROMPTS = [
    "Cancel my reservation, please",
    "I need to cancel my flight and get a refund",
    "My flight was delayed and I want compensation",
    "How many bags can I check on my reservation?",
    "What is the balance of my gift card?",
    "Change the passenger name on my reservation",
    "Is my flight on time?",
    "Add a checked bag to my reservation",
]
ERROR = "Error: payment amount does not add up"
LESSON_PATH = "patterns/book-reservation-payment-amount-does-not-add-up.md"


def record_airline_tasks(workspace, errors=(ERROR,), other_prompts=OTHER_PROMPTS):
    steps = [
        *(bad("book_reservation", error, cabin="a") for error in errors),
        ok("book_reservation", cabin="b"),
    ]
    tasks = []
    for index, prompt in enumerate(BOOKING_PROMPTS):
        session = f"booking-{index}"
        tasks += [
            task(session, prompt),
            task(session, "Yes, go ahead", *steps),
            task(session, "Email me the receipt"),
        ]
    for index, prompt in enumerate(other_prompts):
        tasks += [task(index, prompt), task(index, "Yes, go ahead", ok("get_reservation"))]
    record_tasks(workspace, tasks)


def approve_lessons(workspace):
    assert promote(workspace, failures=True).warnings == ()
    decide(wiki := own_wiki(workspace), "approve", force=True)
    return wiki


def select_titles(wiki, prompt):
    return [lesson.title for lesson in lessons_for(wiki, "ops", prompt).given]


@pytest.fixture
def wiki(make_workspace):
    record_airline_tasks(workspace := make_workspace())
    return approve_lessons(workspace)


@pytest.mark.parametrize("semantic", [True, False])
@pytest.mark.parametrize(
    ("prompt", "expected_count"),
    [
        ("book a one-way ticket", 1),
        ("book a meeting room", 0),
        ("Cancel the reservation for my flight", 0),
        ("Yes, go ahead", 0),
        ("Email me the receipt", 0),
    ],
)
def test_a_lesson_is_given_for_prompts_that_lead_to_its_call(wiki, semantic, prompt, expected_count):
    config = {"wiki": {"dir": "docs", "search": {"semantic": semantic}}}
    (wiki.workspace.root / "agentx.json").write_text(json.dumps(config))
    assert len(select_titles(own_wiki(open_workspace(wiki.workspace.root)), prompt)) == expected_count


def test_the_model_matches_a_request_with_one_known_keyword(wiki):
    assert len(select_titles(wiki, "I need a one-way ticket to Portland")) == 1


def test_a_prompt_that_quotes_the_lesson_gets_it(wiki):
    assert len(select_titles(wiki, "book_reservation says the payment amount does not add up")) == 1


def test_a_prompt_with_only_the_keywords_of_the_scope_bypasses_the_trigger(wiki):
    classifier = Classifier(bias=-1, term_weights={})
    write_triggers(wiki, [Trigger(subjects=read_triggers(wiki)[0].subjects, keyword_classifier=classifier)])
    assert len(select_titles(wiki, "Book my ticket")) == 1
    assert select_titles(wiki, "Refund the ticket in my booking") == select_titles(wiki, "My ticket") == []


def test_no_prompt_text_is_stored_with_the_lesson_or_its_trigger(wiki):
    path = get_triggers_path(wiki)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600 and wiki.home not in path.parents
    for file in (path, wiki.home / LESSON_PATH, *(wiki.home / "_proposals").glob("*.json")):
        assert "zephyr" not in file.read_text().lower() and "denver" not in file.read_text().lower()


@pytest.mark.parametrize("content", [None, b"{", b'{"triggers": [{"subjects": 3}]}'])
def test_without_a_usable_trigger_the_text_decides_until_the_next_promotion(wiki, content):
    expected, path = read_triggers(wiki), get_triggers_path(wiki)
    path.write_bytes(content) if content else path.unlink()
    assert len(select_titles(wiki, "book a one-way ticket")) == 1
    for prompt in ("Rename this variable", "book a meeting room", "Book a table for two"):
        assert select_titles(wiki, prompt) == []
    promote(wiki.workspace)
    assert read_triggers(wiki) == expected != ()


def test_an_edited_scope_overrides_the_trigger_and_another_edit_does_not(wiki):
    page, prompt = wiki.home / LESSON_PATH, "Get me a plane to Chicago, round-trip in economy"
    page.write_text(page.read_text().replace("so watch for it", "so check the total"))
    assert len(select_titles(wiki, prompt)) == 1
    page.write_text(page.read_text().partition("Applies to:")[0] + "Applies to: group discounts for schools.")
    assert select_titles(wiki, prompt) == []
    assert len(select_titles(wiki, "Is there a group discount for our school?")) == 1


def test_lessons_about_one_call_share_a_slot(make_workspace):
    causes = [
        "sold out",
        "card declined",
        "date invalid",
        "cabin unknown",
        "visa missing",
        "fare gone",
        "no crew",
    ]
    record_airline_tasks(workspace := make_workspace(), [f"Error: {cause}" for cause in causes])
    wiki = approve_lessons(workspace)
    assert [len(trigger.subjects) for trigger in read_triggers(wiki)] == [7]
    assert len(select_titles(wiki, "book a one-way ticket")) == 6


def test_too_few_sessions_without_the_call_train_no_trigger(make_workspace):
    record_airline_tasks(workspace := make_workspace(), other_prompts=OTHER_PROMPTS[:4])
    assert not get_triggers_path(approve_lessons(workspace)).exists()


def test_a_preview_and_an_agents_run_train_no_trigger(make_workspace, monkeypatch):
    record_airline_tasks(workspace := make_workspace())
    promote(workspace, failures=True, commit=False)
    monkeypatch.setenv("AGENTX_AGENT_ID", "ops")
    assert len(promote(workspace, failures=True).proposals) == 1
    assert not get_triggers_path(own_wiki(workspace)).exists()


def test_a_trigger_outlives_its_traces_and_is_removed_with_its_lesson(wiki, monkeypatch):
    expected = read_triggers(wiki)
    monkeypatch.setattr("agentx_core.lessons.trigger_training.read_tasks", lambda *args, **options: [])
    train_triggers(wiki)
    assert read_triggers(wiki) == expected != ()
    (wiki.home / LESSON_PATH).unlink()
    train_triggers(wiki)
    assert read_triggers(wiki) == ()


def test_a_shell_lesson_is_triggered_by_its_program_and_not_by_the_shell(make_workspace):
    tasks = [rejected_push(index) for index in range(3)]
    tasks += [task(f"p{index}", f"Publish my commits {index}", ran("git push")) for index in range(3)]
    tasks += [
        task(f"t{index}", f"Run the unit tests on the branch {index}", ran("pytest")) for index in range(6)
    ]
    record_tasks(workspace := make_workspace(), tasks)
    wiki = approve_lessons(workspace)
    assert len(select_titles(wiki, "Publish these commits")) == 1
    assert select_titles(wiki, "Run the tests on this branch") == []


def ingest_chats(workspace, path, prompt_after_call=""):
    reply = {"role": "assistant", "content": "Certainly, I will look into that for you right away. " * 3}
    call = {
        "role": "assistant",
        "tool_calls": [{"id": "1", "function": {"name": "submit", "arguments": "{}"}}],
    }
    lines = []
    for index, prompt in enumerate([*BOOKING_PROMPTS, *OTHER_PROMPTS]):
        calls = [call, {"role": "tool", "tool_call_id": "1", "content": ERROR}] * (prompt in BOOKING_PROMPTS)
        messages = [
            {"role": "user", "content": "Hello"},
            reply,
            {"role": "user", "content": prompt},
            *calls,
            reply,
            *[{"role": "user", "content": prompt_after_call}, reply] * bool(calls and prompt_after_call),
        ]
        lines.append(json.dumps({"session_id": f"s{index}", "agent": "ops", "messages": messages}))
    path.write_text("\n".join(lines))
    ingest(own_wiki(workspace), [path])


def test_a_chats_prompts_after_the_call_are_not_learned(make_workspace, tmp_path):
    ingest_chats(workspace := make_workspace(), tmp_path / "runs.jsonl", "Email me the receipt")
    wiki = approve_lessons(workspace)
    assert len(select_titles(wiki, "book a one-way ticket")) == 1
    learned_terms = read_triggers(wiki)[0].keyword_classifier.term_weights
    assert learned_terms.keys().isdisjoint(extract_term_features("receipt"))


def test_a_chat_whose_trace_lacks_later_prompts_is_learned_from_its_entries(make_workspace, tmp_path):
    ingest_chats(workspace := make_workspace(), tmp_path / "runs.jsonl")
    tasks = [trace.model_copy(update={"later_prompts": None}) for trace in read_tasks(workspace)]
    record_tasks(workspace, tasks)
    wiki = approve_lessons(workspace)
    assert select_titles(wiki, "book a one-way ticket") == ["submit: payment amount does not add up"]
    assert select_titles(wiki, "Hello") == []
