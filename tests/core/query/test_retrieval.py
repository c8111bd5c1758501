"""Retrieval and `match` with the default local models, and with keywords alone."""

import pytest

from tests.support.asking import ask, live
from tests.support.fake_gitlab import FakeGitLab
from tests.support.searching import Searching, private

KEYWORDS_ONLY = {"wiki": {"search": {"semantic": False}}}
PAGES = {
    "export.md": "# Export timeout\n\nThe export timed out. The fix is merge request !57, for OPS-731.\n",
    "backups.md": "# Backup policy\n\nBackups are kept for thirty days.\n",
    "refunds.md": "# Refunds\n\nFinance approves them within a week.\n",
    "queue.md": "# Job queue\n\nRabbitMQ listens on port 5672.\n",
    "leave.md": "# Leave\n\nYou can use up to 13 days of sick leave for a funeral.\n",
    "cars.md": "# Garage\n\nEach automobile needs a permit from the front desk.\n",
}


@pytest.fixture(params=[None, KEYWORDS_ONLY], ids=["models", "keywords"])
def workspace(request, make_workspace):
    return make_workspace(PAGES, request.param)


@pytest.mark.parametrize(
    ("question", "path"),
    [
        ("How long are backups kept?", "backups.md"),
        ("Who approves refunds?", "refunds.md"),
        ("Which port does RabbitMQ listen on?", "queue.md"),
    ],
)
def test_answer_with_the_questions_words_is_strong_and_has_no_tail(workspace, question, path):
    answer = ask(workspace, question)
    assert (answer.match, [citation.path for citation in answer.citations]) == ("strong", [path])
    assert not answer.warnings


@pytest.mark.parametrize("question", ["Did somebody finally close OPS-731 yesterday?", "Who reviewed PR 57?"])
def test_reference_selects_its_page(workspace, question):
    assert ask(workspace, question).citations[0].path == "export.md"


@pytest.mark.parametrize(
    "question",
    [
        "How do I point PyCharm at it?",
        "Which port does Kafka listen on?",
        "What is the vacation policy?",
        "Who can fix the coffee machine?",
        "Is OPS-713 closed?",
        "What is it?",
    ],
)
def test_unanswerable_question_is_not_asserted(workspace, question):
    answer = ask(workspace, question)
    assert answer.match != "strong"
    assert answer.answer.startswith("These are only the closest" if answer.claims else "No page was picked")


@pytest.mark.parametrize("question", ["Hello!", "What is a monad?"])
def test_unrelated_question_has_no_match(workspace, question):
    answer = ask(workspace, question)
    assert answer.confidence == "not-in-wiki" and "match" not in answer.to_json()


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("My grandmother died, how many days can I take off for the funeral?", "13 days"),
        ("Do I need a pass to park my car?", "permit"),
    ],
)
def test_paraphrase_finds_its_passage(make_workspace, question, expected):
    assert expected in ask(make_workspace(PAGES), question).claims[0].text


def test_weak_answer_names_a_word_that_no_readable_page_has(make_workspace):
    workspace = make_workspace({**PAGES, "cache.md": private("# Cache\n\nRedis holds the sessions.\n")})
    answer = ask(workspace, "where are redis backups kept")
    assert answer.match == "weak"
    assert answer.warnings == ('No page mentions "redis", so this may be about something else.',)


def test_word_of_another_agents_page_is_not_reported_as_unknown(agentx_folder):
    from agentx_core.workspace import open_workspace

    answer = ask(open_workspace(agentx_folder), "production zeppelin", agent="support-agent")
    assert answer.warnings == ('No page mentions "zeppelin", so this may be about something else.',)


@pytest.mark.parametrize(
    "question", ["发票是什么？", "請求書はいつですか", "Wann wird die Rechnung verschickt?"]
)
def test_language_outside_the_models_is_ranked_by_keywords(make_workspace, question):
    pages = {
        "zh.md": "每周五寄出发票。",
        "ja.md": "毎週金曜日に請求書を発行します",
        "de.md": "Die Rechnung wird am Freitag verschickt.",
    }
    answer = ask(make_workspace(pages), question)
    assert len(answer.citations) == 1 and not answer.warnings


@pytest.mark.parametrize("config", [None, KEYWORDS_ONLY], ids=["models", "keywords"])
def test_hidden_pages_change_neither_match_nor_selection(make_workspace, config):
    wiki = Searching(make_workspace(PAGES, config))
    questions = ["How long are backups kept?", "Who can fix the coffee machine?", "Are backups in Frankfurt?"]

    def rank_all():
        rankings = map(wiki.rank, questions)
        return [(ranked.match, [hit.path for hit in ranked.hits if hit.is_relevant]) for ranked in rankings]

    before = rank_all()
    for number in range(60):
        (wiki.root / f"hidden-{number}.md").write_text(
            private("Backups, coffee machine, Frankfurt. " * (number % 9 + 1))
        )
    assert rank_all() == before
    assert before[0] == ("strong", ["backups.md"])


def test_missing_vectors_are_reported_and_not_built_by_a_query(make_workspace):
    filler = {
        f"p{number}.md": f"# Service {number}\n\nIt restarts at {number} past.\n" for number in range(60)
    }
    workspace = make_workspace({**PAGES, **filler})
    answer = ask(workspace, "How long are backups kept?")
    assert "thirty days" in answer.claims[0].text
    assert "100% of the passages have no vector yet" in answer.warnings[0]
    assert not list(workspace.root.glob(".agentx/cache/*/embeddings/*.vectors"))


@pytest.mark.parametrize("word", ["redis", "MongoDB"])
def test_unknown_subject_is_named_and_makes_the_match_weak(make_workspace, word):
    answer = ask(make_workspace(PAGES), f"How long are {word} backups kept?")
    assert answer.warnings == (f'No page mentions "{word.lower()}", so this may be about something else.',)
    assert answer.match == "weak"


@pytest.mark.parametrize(("subject", "search_count"), [("Zephyrcorp", 0), ("Initech", 1)])
def test_weak_match_sends_no_private_word_to_the_tracker(make_workspace, subject, search_count):
    pages = {
        "deal.md": private("# Notes\n\nZephyrcorp visited in May.\n"),
        "legal.md": "# Legal\n\nA contract needs a signature.\n",
    }
    with FakeGitLab() as host:
        question = f"What is the status of the {subject} contract signature?"
        answer = ask(make_workspace(pages, live(host)), question, agent="ada")
    assert (answer.match, len(host.asked("search="))) == ("weak", search_count)
