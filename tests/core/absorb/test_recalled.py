import pytest

from agentx_core.absorb.ledger import reopen
from tests.support.absorbing import OPS, absorb, add_entry, page, wiki_in, writes
from tests.support.context_data import add_fact, add_memory, ago
from tests.support.team_repos import add

FACT = "Builds run on pool-b."
BY_AGENT, BY_USER = "User: Hi!\n\nAgent: {}", "User: {}\n\nAgent: Noted."
KEPT = {
    "checked": lambda root: add_fact(root, "Builds", "run on", "pool-b"),
    "entity": lambda root: add(wiki_in(root).workspace, FACT),
    "remembered": lambda root: add_memory(root, "m", FACT, agent="ops-agent", age=2),
    "from this turn": lambda root: add_memory(root, "m", FACT, agent="ops-agent", age=0),
}


@pytest.mark.parametrize(
    ("kept", "said", "text", "is_news"),
    [
        ("checked", BY_AGENT, "## Where\n\n- Still running on pool-b", False),
        ("entity", BY_AGENT, FACT, False),
        ("remembered", BY_AGENT, FACT, False),
        ("from this turn", BY_AGENT, FACT, True),
        ("checked", BY_USER, FACT, True),
        ("checked", BY_AGENT, "Builds run on pool-c.", True),
        ("checked", BY_AGENT, f"{FACT} They take an hour.", True),
    ],
)
def test_a_fact_that_the_agent_only_repeats_makes_no_page(harbor, model, kept, said, text, is_news):
    KEPT[kept](harbor)
    add_entry(harbor, "e1", said.format(text), date=ago(0)[:10])
    model.script = writes(page("Builds", text))
    assert not absorb(harbor)["ops-agent"].failed
    assert (harbor / OPS / "concepts/builds.md").exists() == is_news


def test_an_entry_that_comes_again_beside_a_new_one_is_not_added_twice(harbor, model):
    old, new = "The crane lifts 40 tonnes.", "The crane is painted blue."
    add_entry(harbor, "e1", old)
    model.script = writes(page("Crane", old))
    absorb(harbor)
    reopen(wiki_in(harbor), "ops-agent", ["e1"])
    add_entry(harbor, "e2", new)
    model.script = writes(page("Crane", f"{old}\n\n{new}\n\n## The spare\n\n{old}", (1, 2), append=True))
    absorb(harbor)
    body = (harbor / OPS / "concepts/crane.md").read_text().partition("\n---\n")[2]
    assert body.strip() == f"{old}\n\n{new}\n\n## The spare\n\n{old}"
