import pytest

from agentx_core.analytics.gaps import find_gaps
from agentx_core.inference.registry import load_static_embedder
from agentx_core.search.analysis import content_terms
from benchmarks.gap_grouping import count_groups


def gaps(*asked):
    """Each is a question, in order of time. One that ends in `!` was answered."""
    found = []
    for at, question in enumerate(asked, 1):
        asking = {"at": at, "question": question, "who": "ops", "confidence": "not-in-wiki", "gaps": []}
        asking |= {"reason": "unanswered", "id": str(at), "note": None}
        ending = (at, None) if question.endswith("!") else (None, [asking])
        found.append({"terms": content_terms(question), "answered_at": ending[0], "askings": ending[1]})
    return sorted(gap["times"] for gap in find_gaps(found))


@pytest.mark.parametrize(
    ("asked", "times"),
    [
        (("What is the wifi password?", "wifi passwords", "What's the office wifi password?"), [3]),
        (("Who owns the billing service?", "Who owns the search service?"), [1, 1]),
        (("Is the export fix deployed?", "Is export fix 57 deployed?"), [1, 1]),
        (("What is the wifi password?", "What is the office wifi password!"), []),
        (("What is the guest wifi password?", "What is the wifi password!"), [1]),
        (("What is the office wifi password!", "What is the wifi password?"), [1]),
    ],
)
def test_rewordings_are_one_question_until_it_is_answered(asked, times):
    assert gaps(*asked) == times


@pytest.mark.parametrize(
    ("questions", "expected_count"),
    [
        (["How do I delete my account?", "How can I remove my account?"], 1),
        (["How long are staging backups kept?", "How long are production backups kept?"], 2),
        (["How long are backups kept?", "How long are staging backups kept?"], 2),
        (["How do I install uv?", "How do I uninstall uv?"], 2),
        (["How do I get access to GitHub?", "How do I get access to GitLab?"], 2),
        (["???", "¿?", "Wo sind die Backups?"], 2),
    ],
)
def test_embedder_groups_only_paraphrases(make_workspace, questions, expected_count):
    assert count_groups(questions, load_static_embedder(make_workspace())) == expected_count
