"""A summary's claims about outside services, when the conversation carries on."""

import pytest

from agentx_core.context.building import build_context
from agentx_core.context.request import Request
from agentx_core.context.wording import SUMMARY_RULE
from agentx_core.facts.ledger import read_fact_proposals
from agentx_core.memory.extractor import Found, keep
from agentx_core.memory.prior_knowledge import PriorKnowledge
from agentx_core.memory.status import usable_facts
from agentx_core.wiki.folder import own_wiki
from tests.support.context_data import add_fact
from tests.support.remembering import SECRET, found, turn

CLAIM = "The vendor account is past due."


@pytest.fixture
def wiki(make_workspace):
    return own_wiki(make_workspace())


def hear(wiki, *exchanges):
    said = [Found(**found(each.reply, exchange=number)) for number, each in enumerate(exchanges, 1)]
    return keep(wiki, PriorKnowledge(wiki, "ops"), list(exchanges), said)


def summary(**more):
    return turn("summary", reply=f"- {CLAIM}", kind="summary", session="s", **more)


def test_a_claim_is_marked_once_beside_the_checked_fact_and_is_no_lesson(wiki):
    fact = add_fact(wiki.workspace.root, "vendor account", "billing status", "paid")
    asked = Request("ops", session="s", summary=f"The export is half written. {CLAIM}\n{SECRET} is down")
    block = build_context(wiki, asked)
    (claim,) = (item for item in block.items if item.kind == "claim")
    assert claim.unverified and claim.text.startswith("UNVERIFIED") and claim.text.endswith(f": {CLAIM}")
    assert set(block.ids) == {fact, "wiki"}
    assert build_context(wiki, asked).text == ""


def test_a_proposed_claim_reaches_only_its_own_agent_and_session(wiki):
    hear(wiki, summary(private=True))
    (proposal,) = read_fact_proposals(wiki)
    assert proposal.claim == CLAIM and "a private conversation" in proposal.source
    for agent, session in (("ops", "t"), ("ops", None), ("support", "s")):
        assert "summary" not in build_context(wiki, Request(agent, CLAIM, session=session)).text
    assert f"asked about: {CLAIM}" in build_context(wiki, Request("ops", session="s")).text


def test_a_claim_from_the_public_is_warned_of_but_not_repeated(wiki):
    hear(wiki, summary(channel="webchat"))
    text = build_context(wiki, Request("ops", "vendor account", session="s")).text
    assert SUMMARY_RULE.text in text and "past due" not in text


def test_the_agent_cannot_make_a_claim_a_fact_by_repeating_it(wiki):
    assert hear(wiki, turn(1, reply=CLAIM, session="s"), summary())["proposed"] == 1
    assert hear(wiki, turn(2, reply=CLAIM, session="s"))["known"] == 1
    assert usable_facts(wiki, "ops") == []
    assert hear(wiki, turn(3, reply=CLAIM, session="another"))["added"] == 1
