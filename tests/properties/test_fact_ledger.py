"""The ledger on disk against the table in docs/reference/facts.md, kept here as two dictionaries."""

import json
import shutil
from dataclasses import dataclass, field

import pytest
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from agentx_core.facts.deciding import answer_question, dismiss_question
from agentx_core.facts.ledger import set_fact
from agentx_core.review.deciding import AlreadyDecided, decision_by
from agentx_core.wiki.folder import own_wiki
from tests.support.seeded import seeded

# Each key is a meaning, with the ways in which it may be typed.
SUBJECTS = {"queue": ["queue", "The  Queue"], "zürich": ["Zürich", "zu\u0308rich"]}
ATTRIBUTES = {"region": ["region", "Region."], "backup region": ["backup region"]}
VALUES = {"> 3": ["> 3", ">  3."], "< 3": ["< 3"], "east": ["east", "East"], "север": ["север", "Север"]}
MEANING = {way: key for each in (SUBJECTS, ATTRIBUTES, VALUES) for key, ways in each.items() for way in ways}
MEANING |= {" ".join(way.split()): key for way, key in MEANING.items()} | {"zürich": "zürich"}
TODAY = 99


def typed(meanings):
    return st.sampled_from([way for ways in meanings.values() for way in ways])


@dataclass
class Fact:
    value: str
    day: int | None
    """Of its check. One with no check time counts from when it was recorded."""
    is_confirmed: bool
    history: list = field(default_factory=list)


class Ledger(RuleBasedStateMachine):
    def __init__(self, workspace):
        super().__init__()
        self.wiki, self.facts, self.open, self.closed = own_wiki(workspace), {}, {}, set()
        shutil.rmtree(self.wiki.home, ignore_errors=True)

    def decision(self, **options):
        return decision_by(self.wiki.workspace, "kim", **options)

    def expect(self, key, value, day, confirms):
        old = self.facts.get(key)
        if old is None:
            self.facts[key] = Fact(value, day, confirms)
            return {"created"}
        is_later = day is not None and (day == TODAY or day > (old.day or TODAY))
        if old.value == value:
            renews = is_later or (day is not None and old.day is None)
            old.day, old.is_confirmed = day if renews else old.day, old.is_confirmed or confirms
            return {"refreshed", "unchanged"} if confirms else {"refreshed" if renews else "unchanged"}
        if confirms or (is_later and not old.is_confirmed):
            self.facts[key] = Fact(value, day, confirms, [*old.history, old.value][-10:])
            return {"replaced"}
        return {"contradiction"}

    @rule(
        subject=typed(SUBJECTS),
        attribute=typed(ATTRIBUTES),
        value=typed(VALUES),
        day=st.sampled_from([1, 2, 3, 4, None]),
        by=st.sampled_from(["ops", "sales"]),
        confirms=st.sampled_from([False] * 5 + [True]),
    )
    def report(self, subject, attribute, value, day, by, confirms):
        said = {"subject": subject, "attribute": attribute, "value": value, "source": "log", "by": by}
        when, confirmed = day and f"2020-05-0{day}", self.decision() if confirms else None
        outcome = set_fact(self.wiki, **said, checked_at=when, confirmed=confirmed)

        key, value = (MEANING[subject], MEANING[attribute]), MEANING[value]
        assert outcome.status in self.expect(key, value, day or (TODAY if confirms else None), confirms)
        if outcome.status == "contradiction" and outcome.question.id not in self.closed:
            assert self.open.setdefault((key, value), outcome.question.id) == outcome.question.id
        if confirms and (key, value) in self.open:
            self.closed.add(self.open.pop((key, value)))

    @precondition(lambda self: self.open)
    @rule(data=st.data(), answer=st.none() | typed(VALUES))
    def decide(self, data, answer):
        about = data.draw(st.sampled_from(sorted(self.open)))
        self.closed.add(id := self.open.pop(about))
        if answer:
            answer_question(self.wiki, id, self.decision(text=answer))
            self.expect(about[0], MEANING[answer], TODAY, True)
        else:
            dismiss_question(self.wiki, id, self.decision())
        with pytest.raises(AlreadyDecided):
            answer_question(self.wiki, id, self.decision(text="again"))

    def stored(self, name):
        file = self.wiki.home / f"_{name}.json"
        return json.loads(file.read_bytes())[name] if file.exists() else []

    @invariant()
    def the_file_has_each_fact_once_with_its_history(self):
        assert [
            (
                (MEANING[fact["subject"]], MEANING[fact["attribute"]]),
                MEANING[fact["value"]],
                "confirmedBy" in fact,
                [MEANING[old["value"]] for old in fact.get("history", [])],
            )
            for fact in self.stored("facts")
        ] == [(key, fact.value, fact.is_confirmed, fact.history) for key, fact in self.facts.items()]

    @invariant()
    def each_disagreement_is_asked_once(self):
        assert sorted((each["id"], each["status"] == "open") for each in self.stored("questions")) == sorted(
            [*((id, True) for id in self.open.values()), *((id, False) for id in self.closed)]
        )


@pytest.mark.hypothesis
def test_the_ledger_follows_the_rule_for_disagreement(make_workspace):
    workspace = make_workspace()
    run_state_machine_as_test(lambda: Ledger(workspace), settings=seeded(15, stateful_step_count=30))
