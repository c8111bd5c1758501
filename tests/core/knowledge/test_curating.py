import os
import re
import signal
from itertools import count

import pytest

from agentx_core.errors import AgentxError, Conflict
from agentx_core.knowledge.curating import edit_fact, edited, request_change, retire_fact
from agentx_core.knowledge.deciding import approve_row, reject_row
from agentx_core.knowledge.inbox import add_evidence, waiting
from agentx_core.knowledge.observed import replace_observed
from agentx_core.knowledge.pins import pin_fact, unpin_fact
from agentx_core.knowledge.rows import parse_facts
from agentx_core.knowledge.store import Knowledge
from agentx_core.knowledge.team_files import replace_team
from agentx_core.review import queue
from agentx_core.review.deciding import AlreadyDecided
from agentx_core.wiki.folder import own_wiki
from agentx_core.workspace import open_workspace
from agentx_models.pages import Viewer
from tests.support.children import start_child, status_of
from tests.support.entity_facts import ANN, add, pinned, propose, row, texts, write


@pytest.fixture
def workspace(make_workspace):
    return make_workspace()


def ask_to_change(workspace, fact, text=None, reason=None):
    new = edited(workspace, fact, text) if text else None
    return request_change(workspace, fact, new, author="atlas", source="mcp", reason=reason)


def test_a_proposal_waits_in_the_one_queue(workspace):
    wiki, id = own_wiki(workspace), propose(workspace, "Port 80", evidence=["seen in nginx.conf"]).fact.id
    pin_fact(workspace, id)
    (item,) = queue.read_queue(wiki).items
    assert (item.kind, item.agent, texts(workspace), pinned(workspace)) == ("knowledge", "atlas", [], [])
    assert "seen in nginx.conf" in item.evidence and "+text   Port 80" in item.diff
    assert "pinned" in item.evidence[-1]
    second = propose(workspace, "Port 80", author="bea").fact
    queue.approve(wiki, item, ANN.model_copy(update={"text": "Port 8080"}))
    assert texts(workspace) == pinned(workspace) == ["Port 8080"]
    [kept] = Knowledge(workspace).own()
    assert (kept.evidence, kept.contributors, kept.first_seen) == ((), ("atlas", "bea"), second.first_seen)
    assert queue.read_queue(wiki, everything=True).find(id).decided_by == "ann"
    with pytest.raises(AlreadyDecided):
        queue.reject(wiki, item, ANN)


def test_what_was_rejected_or_retired_is_not_offered_again_but_a_person_can_add_it(workspace):
    id = propose(workspace, "Wrong").fact.id
    pin_fact(workspace, id)
    reject_row(workspace, id, ANN)
    retire_fact(workspace, add(workspace, "Stale").fact.id, ANN)
    assert {propose(workspace, text).status for text in ("Wrong", "Stale")} == {"refused"}
    propose(workspace, "Both")
    assert {add(workspace, text).status for text in ("Wrong", "Stale", "Both")} == {"added"}
    assert (texts(workspace), waiting(workspace), pinned(workspace)) == (["Both", "Stale", "Wrong"], [], [])


def test_an_agent_is_not_shown_what_was_drawn_from_others_conversations(workspace):
    propose(workspace, "Offered")
    hidden = propose(workspace, "plum-otter owns it", source="suggest", evidence=["a public channel"]).fact
    propose(workspace, "Planted", source="suggest", from_strangers=True)
    assert {row.text for row in waiting(workspace, "atlas")} == {"Offered", "plum-otter owns it"}
    assert [row.text for row in waiting(workspace, "other")] == ["Offered"]
    assert propose(workspace, "It is owned by plum-otter", author="other").similar is None
    with pytest.raises(AgentxError, match="No fact"):
        pin_fact(workspace, hidden.id, "other")
    assert "atlas" not in propose(workspace, "plum-otter owns it", author="other").model_dump_json()
    assert propose(workspace, "Offered", author="bot", from_strangers=True).fact.confirmations == 1


def test_a_retired_facts_id_does_not_pass_to_the_opposite_fact(workspace):
    add(workspace, "replicas > 3")
    replace_team(workspace, {"bob": row("replicas < 3"), "cy": row("replicas = 3")})
    for fact in Knowledge(workspace).about("app:orders"):
        retire_fact(workspace, fact.id, ANN)
        assert Knowledge(workspace).get(fact.id) is None
    assert texts(workspace) == []


def test_a_retired_row_and_its_reason_are_not_read_back_from_a_cited_file(workspace):
    write(workspace, "facts.toml", row("Unreviewed", status="pending") + row("Mine") + row("Kept"))
    replace_team(workspace, {"bob": row("Theirs") + row("Kept too")})
    for fact in Knowledge(workspace).about("app:orders"):
        if "Kept" not in fact.text:
            retire_fact(workspace, fact.id, ANN.model_copy(update={"reason": "plum-otter"}))
    for fact in Knowledge(workspace).about("app:orders"):
        page = own_wiki(workspace).find(f"@knowledge/{fact.file}", Viewer(agent="atlas"))
        assert fact.text in page.text(fact.line_start, fact.line_end)
        assert not re.search("Unreviewed|Mine|Theirs|plum-otter", "".join(page.lines))


def test_an_agents_edit_or_retirement_changes_nothing_until_it_is_approved(workspace):
    fact = add(workspace, "Port 80").fact
    first, second, gone = (
        ask_to_change(workspace, fact, text).fact.id for text in ("Port 81", "Port 82", None)
    )
    assert texts(workspace) == ["Port 80"]
    reject_row(workspace, gone, ANN)
    assert ask_to_change(workspace, fact).status == "refused"
    approve_row(workspace, first, ANN)
    assert queue.read_queue(own_wiki(workspace)).find(second).conflict
    with pytest.raises(Conflict):
        approve_row(workspace, second, ANN)
    new = approve_row(workspace, second, ANN.model_copy(update={"force": True})).fact
    assert texts(workspace) == ["Port 81", "Port 82"]
    approve_row(workspace, ask_to_change(workspace, new).fact.id, ANN)
    assert texts(workspace) == ["Port 81"]


def test_a_repeated_request_shows_no_evidence_and_after_a_rejection_needs_a_new_reason(workspace):
    fact = add(workspace, "Port 80").fact
    id = ask_to_change(workspace, fact, reason="It is closed").fact.id
    add_evidence(workspace, id, "bea would approve it.")
    assert ask_to_change(workspace, fact).fact.evidence == ()

    reject_row(workspace, id, ANN)
    for reason in (None, "It is closed"):
        outcome = ask_to_change(workspace, fact, reason=reason)
        assert (outcome.status, outcome.fact.evidence) == ("refused", ())
    assert ask_to_change(workspace, fact, reason="The host is gone").status == "proposed"


def test_team_observed_and_built_in_facts_are_overridden_here(workspace):
    knowledge, team, observed = Knowledge(workspace), {"bob": row("A") + row("B")}, parse_facts(row("C"), "")
    replace_team(workspace, team)
    replace_observed(workspace, observed)
    ids = {fact.text: fact.id for fact in knowledge.about("app:orders")}
    assert list(ids)[-1] == "C"
    seed = next(fact for fact in knowledge.facts() if fact.origin == "seed")
    edit_fact(workspace, ids["A"], ANN, text="A2")
    edit_fact(workspace, seed.id, ANN, text="Ours")
    retire_fact(workspace, ids["B"], ANN)
    retire_fact(workspace, ids["C"], ANN)
    replace_team(workspace, team)
    replace_observed(workspace, observed)
    assert texts(workspace) == ["A2", "Ours"] and knowledge.get(seed.id) is None
    assert (knowledge.folder / "team/bob.toml").read_text() == team["bob"]


def test_six_pins_that_follow_an_edit_and_go_with_a_retirement(workspace):
    ids = [add(workspace, f"Rule {number}").fact.id for number in range(7)]
    for id in [*ids[:6], ids[0]]:
        pin_fact(workspace, id)
    with pytest.raises(AgentxError, match="which is the limit"):
        pin_fact(workspace, ids[6])
    edit_fact(workspace, ids[1], ANN, text="Rule one")
    assert edit_fact(workspace, ids[2], ANN, text="RULE 2.").fact.id == ids[2]
    retire_fact(workspace, ids[3], ANN)
    add(workspace, "Rule 3")
    unpin_fact(workspace, ids[4])
    pin_fact(workspace, ids[6])
    path = Knowledge(workspace).folder / "facts.toml"
    path.write_text(path.read_text().replace("Rule 5", "Rule five"))
    assert pinned(workspace) == ["Rule 0", "Rule one", "RULE 2.", "Rule five", "Rule 6"]


def in_child(work, killed_at=None):
    """Its id. It is killed just before its rename number `killed_at`, by which every change is made."""
    renames = count()

    def killing(real):
        return lambda *paths: (
            os.kill(os.getpid(), signal.SIGKILL) if next(renames) == killed_at else real(*paths)
        )

    def until_killed():
        os.replace, os.rename = killing(os.replace), killing(os.rename)
        work()

    return start_child(until_killed)


def test_eight_writers_at_once_lose_nothing(agentx_folder):
    workspace = open_workspace(agentx_folder)
    add(workspace, "Shared")

    def work(number):
        return lambda: (
            add(workspace, f"Fact {number}"),
            add(workspace, "Shared"),
            propose(workspace, f"P{number}"),
        )

    assert [status_of(child) for child in [in_child(work(number)) for number in range(8)]] == [0] * 8
    assert (len(texts(workspace)), len(waiting(workspace))) == (9, 8)
    assert Knowledge(workspace).about("app:orders", 1)[0].confirmations == 9


@pytest.mark.parametrize("action", ["add", "edit"])
def test_a_killed_approval_is_completed_by_a_rerun(workspace, action):
    for step in count():
        for name in ("facts.toml", "inbox.toml", "state.toml"):
            write(workspace, name, "")
        fact = (add if action == "edit" else propose)(workspace, "Old").fact
        pin_fact(workspace, fact.id)
        id = ask_to_change(workspace, fact, "New").fact.id if action == "edit" else fact.id
        decision = ANN.model_copy(update={"text": "New"})
        code = status_of(
            in_child(lambda id=id, decision=decision: approve_row(workspace, id, decision), step)
        )
        assert code in (0, -signal.SIGKILL) and pinned(workspace) == texts(workspace)
        if waiting(workspace):
            approve_row(workspace, id, decision)
        assert texts(workspace) == pinned(workspace) == ["New"]
        assert Knowledge(workspace).about("app:orders")[0].confirmations == 1
        if code == 0:
            break
    assert step >= 3


def test_a_killed_pull_leaves_all_of_the_old_or_all_of_the_new(workspace):
    for step in count():
        replace_team(workspace, {"a": row("Old a"), "b": row("Old b")})
        code = status_of(
            in_child(lambda: replace_team(workspace, {"b": row("New b"), "c": row("New c")}), step)
        )
        assert code in (0, -signal.SIGKILL) and texts(workspace) in (["Old a", "Old b"], ["New b", "New c"])
        if code == 0:
            break
    assert step >= 5 and os.listdir(Knowledge(workspace).folder).count("team") == 1
