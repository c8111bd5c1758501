"""Rule-based rewriting of follow-ups."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentx_core.query.grammar import compile_environment_pattern, has_unresolved_anaphor
from agentx_core.query.rewriting import extract_subject, rewrite_follow_up
from tests.support.seeded import seeded

ENVIRONMENTS = compile_environment_pattern()
ROUNDING = "Is the rounding change deployed?"
BACKUPS = "How long are production backups kept?"
INSTALL = "How do I install uv on macOS?"
LEAVE = "How many days of sick leave do I get?"
GERMAN = "Wie lange werden Backups in Produktion aufbewahrt?"
RUSSIAN = "Сколько хранятся резервные копии?"


def apply_rules(previous_question, follow_up):
    subject = extract_subject(previous_question, ENVIRONMENTS)
    return rewrite_follow_up(follow_up, previous_question, subject, ENVIRONMENTS)


@pytest.mark.parametrize(
    ("previous_question", "follow_up", "expected"),
    [
        (ROUNDING, "When was it merged?", "When was the rounding change merged?"),
        (ROUNDING, "When was the PR merged?", "When was the rounding change merged?"),
        (ROUNDING, "Is that live?", "Is the rounding change live?"),
        (ROUNDING, "Who reviewed?", "Who reviewed (the rounding change)?"),
        (ROUNDING, "and in staging?", "Is the rounding change deployed in staging?"),
        (ROUNDING, "what about production", "Is the rounding change deployed in production?"),
        (BACKUPS, "and in staging?", "How long are staging backups kept?"),
        (BACKUPS, "Who can restore them?", "Who can restore production backups?"),
        (BACKUPS, "and in dev?", "How long are dev backups kept?"),
        (BACKUPS, "and in test?", "How long are test backups kept?"),
        (BACKUPS, "what about the demo environment?", "How long are demo backups kept?"),
        (BACKUPS, "thanks, and in sandbox?", "How long are sandbox backups kept?"),
        ("How long are dev backups kept?", "and in staging?", "How long are staging backups kept?"),
        ("How do I run the test?", "and in staging?", "How do I run the test in staging?"),
        (BACKUPS, "Where?", "Where are production backups kept?"),
        (INSTALL, "and on Windows?", "How do I install uv on Windows?"),
        (INSTALL, "What about Linux?", "How do I install uv on Linux?"),
        (INSTALL, "Can I do that in CI?", "Can I install uv on macOS in CI?"),
        (LEAVE, "and for contractors?", "How many days of sick leave do I get for contractors?"),
        (LEAVE, "What if I am part-time?", "How many days of sick leave do I get if I am part-time?"),
        ("Is !57 in production?", "and staging?", "Is !57 in staging?"),
        (GERMAN, "Und in Staging?", "Wie lange werden Backups in Staging aufbewahrt?"),
        ("Le correctif est-il en production ?", "Et en staging ?", "Le correctif est-il en staging ?"),
        (RUSSIAN, "Где они?", "Где они (хранятся резервные копии)?"),
        ("备份保留多久？", "它存在哪里？", "它存在哪里 (备份保留多久)？"),
    ],
)
def test_follow_up_keeps_subject(previous_question, follow_up, expected):
    assert apply_rules(previous_question, follow_up) == (expected, True)


@pytest.mark.parametrize(
    ("previous_question", "follow_up", "expected"),
    [
        (ROUNDING, "and the export fix?", "Is the export fix deployed?"),
        (ROUNDING, "What about #57?", "Is #57 deployed?"),
        ("Is !57 in production?", "and !61?", "Is !61 in production?"),
        (BACKUPS, "what about logs?", "How long are logs kept?"),
        (LEAVE, "what about parental leave?", "How many days of parental leave do I get?"),
        ("Who owns the billing service?", "and the search service?", "Who owns the search service?"),
    ],
)
def test_fragment_replaces_subject(previous_question, follow_up, expected):
    assert apply_rules(previous_question, follow_up) == (expected, False)


@pytest.mark.parametrize(
    ("previous_question", "question"),
    [
        (ROUNDING, "Is the export fix deployed?"),
        (ROUNDING, "Who is on call?"),
        (ROUNDING, "What is running in production?"),
        (ROUNDING, "Is it possible to restore a backup on Sunday?"),
        (ROUNDING, "Who owns the billing service and where does it run?"),
        (ROUNDING, "Who do I contact in IT?"),
        (GERMAN, "Gibt es eine Kantine?"),
        (RUSSIAN, "Кто дежурит сегодня?"),
    ],
)
def test_new_question_is_unchanged(previous_question, question):
    assert apply_rules(previous_question, question) == (question, False)
    assert not has_unresolved_anaphor(question, ENVIRONMENTS)


@pytest.mark.parametrize("text", ["thanks", "Thank you!", "ok, got it", "Great, thanks a lot", "Danke", "👍"])
def test_small_talk_is_unchanged(text):
    assert apply_rules(BACKUPS, text) == (text, False)


def test_fragment_without_words_is_not_substituted():
    assert apply_rules("0", ":呢").question.startswith(":呢")


WORDS = re.split(" ", "and it the fix in staging !57 #1 2.4 how do I ? , ¿ 它 呢 они und die İ what about if")
TEXTS = st.text(min_size=1, max_size=30) | st.lists(st.sampled_from(WORDS), min_size=1).map(" ".join)


@seeded()
@given(TEXTS, TEXTS)
def test_rewrite_accepts_any_text(previous_question, follow_up):
    assert apply_rules(previous_question, follow_up).question
    assert has_unresolved_anaphor(follow_up, ENVIRONMENTS) in (True, False)
