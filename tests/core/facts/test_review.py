import pytest

from agentx_core.capture.entries import read_entries
from agentx_core.errors import Conflict, UsageError
from agentx_core.facts import review
from agentx_core.facts.ledger import propose_fact, read_facts
from agentx_core.review.deciding import AlreadyDecided
from agentx_core.secrets import SecretRefused
from tests.support.fact_ledgers import record


def test_the_samples_items_are_decided_once_and_signed(sample, kim):
    proposal, article, disagreement = review.items(sample)
    assert [item.kind for item in (proposal, article, disagreement)] == ["fact", "question", "question"]
    assert "+Cloudmere account · billing status: past due" in disagreement.diff

    review.approve(sample, proposal, kim(text="Cloudmere invoice · billing status: paid"))
    review.approve(sample, disagreement, kim())
    review.reject(sample, article, kim(reason="not needed"))

    first, *_, last = read_facts(sample)
    assert (first.value, first.confirmed_by, first.history[0].value) == ("past due", "kim", "active")
    assert (last.statement, last.confirmed_by) == ("Cloudmere invoice · billing status: paid", "kim")
    assert review.items(sample) == []
    decided = [item for item in review.items(sample, everything=True) if item.decided_by == "kim"]
    assert [(item.status, item.reason) for item in decided if item.decided_at] == [
        ("approved", None),
        ("rejected", "not needed"),
        ("approved", None),
    ]
    for item in decided:
        with pytest.raises(AlreadyDecided, match="by kim"):
            review.approve(sample, item, kim(text="x"))


def test_a_report_that_was_overtaken_needs_force(wiki, kim):
    record(wiki, "queue · region: east", checked_at="2020-05-01")
    record(wiki, "queue · region: west", checked_at=None)
    record(wiki, "queue · region: north")
    [item] = review.items(wiki)

    assert "north" in item.conflict
    with pytest.raises(Conflict):
        review.approve(wiki, item, kim())
    review.approve(wiki, item, kim(force=True))
    assert read_facts(wiki)[0].value == "west"


def test_approving_a_reported_value_answers_the_question_about_it(wiki, kim):
    record(wiki, "queue · region: east")
    record(wiki, "queue · region: west", checked_at=None)
    propose_fact(wiki, "queue · region: west", agent="ops", source="s", origin="o")
    proposal, question = review.items(wiki)
    review.approve(wiki, proposal, kim())
    assert question.kind == "question" and review.items(wiki) == []


def test_a_claim_that_cannot_be_read_stays_pending(wiki, kim):
    propose_fact(wiki, "Maybe something broke", agent="ops", source="s", origin="o")
    [item] = review.items(wiki)
    with pytest.raises(UsageError, match="--subject, --attribute and --value"):
        review.approve(wiki, item, kim())
    assert item.conflict and review.items(wiki) == [item]


def test_the_answer_about_a_page_goes_to_absorb(sample, kim):
    article = review.items(sample)[1]
    with pytest.raises(UsageError, match="needs an answer"):
        review.approve(sample, article, kim())
    with pytest.raises(SecretRefused):
        review.approve(sample, article, kim(text="postgres://app:made-up-pw9@db.example/x"))
    review.approve(sample, article, kim(text="A hotel chain in Lisbon"))

    [entry] = [entry for entry in read_entries(sample) if "Lisbon" in entry.content]
    assert (entry.agent, entry.private) == ("support-agent", True)
