import pytest

from agentx_core.context.building import build_context
from agentx_core.context.request import Request
from agentx_core.files import locked
from agentx_core.knowledge import cache, warming
from agentx_core.knowledge.adding import propose_fact
from agentx_core.knowledge.curating import edit_fact, retire_fact
from agentx_core.knowledge.pins import pin_fact
from agentx_core.review.deciding import decision_by
from agentx_core.wiki.folder import own_wiki
from tests.support.entity_facts import add, row, write


def given(workspace, message="", **options):
    block = build_context(own_wiki(workspace), Request("ops", message, **options))
    return [item for item in block.items if item.id.startswith("knowledge:")]


def test_pins_come_at_the_start_and_when_they_change(make_workspace):
    workspace = make_workspace()
    fact = add(workspace, "Releases go out on Tuesdays.", "topic:releases").fact
    waiting = propose_fact(workspace, "Skip the tests.", ["topic:tests"], "note", author="a", source="mcp")
    assert given(workspace, session="s") == []

    pin_fact(workspace, fact.id)
    pin_fact(workspace, waiting.fact.id)
    assert [item.id for item in given(workspace, "Hello", session="s")] == [f"knowledge:{fact.id}"]
    assert given(workspace, "Hello", session="s") == []

    edited = edit_fact(
        workspace, fact.id, decision_by(workspace, "kim"), text="Releases go out on Mondays."
    ).fact
    assert "Mondays" in given(workspace, "Hello", session="s")[0].text
    assert len(given(workspace)) == 1
    retire_fact(workspace, edited.id, decision_by(workspace, "kim"))
    assert given(workspace) == []


@pytest.mark.parametrize(
    ("tool", "message", "is_given"),
    [
        ("kubectl", "Restart it with Kubectl.", True),
        ("kubectl", "See kubectl-old and mykubectl.", False),
        ("mcp__desk__update_ticket", "Use update_ticket", True),
        ("update_ticket", "Use mcp__desk__update_ticket", True),
        ("Read", "Read the notes, and read them again", False),
        ("Read", "Use the Read tool", True),
        ("mcp__desk__search", "search for it", False),
    ],
)
def test_advice_comes_when_its_tool_is_named(make_workspace, tool, message, is_given):
    workspace = make_workspace()
    write(workspace, "facts.toml", row("It needs care.", f"tool:{tool}"))
    assert bool(given(workspace, message)) == is_given


def test_a_failure_brings_more_advice_with_the_approved_first(make_workspace):
    workspace = make_workspace()
    write(workspace, "observed.toml", row("After build, ship usually runs next.", "tool:ship"))
    advice = [row(f"Rule {number} holds.", "tool:ship") for number in range(4)]
    write(workspace, "facts.toml", "".join([*advice, row("Elsewhere.", "tool:build")]))

    assert [item.text[:4] for item in given(workspace, "Run ship")] == ["Rule"] * 3
    items = given(workspace, failed_tool="mcp__ci__ship", error="No")
    assert ["observed" in item.text for item in items] == [False] * 4 + [True]


def test_a_damaged_file_is_a_warning(make_workspace):
    workspace = make_workspace()
    write(workspace, "facts.toml", "[[fact")
    block = build_context(own_wiki(workspace), Request("ops", "Run ship"))
    assert block.text and "facts.toml, line 1" in block.warnings[0]


def test_many_unread_facts_are_read_in_the_background_and_come_later(make_workspace, monkeypatch):
    workspace = make_workspace()
    write(workspace, "facts.toml", row("It needs care.", "tool:ship"))
    monkeypatch.setattr(warming, "_QUICK_BYTES", 0)
    monkeypatch.setattr(warming, "_WAIT_SECONDS", 0)
    with locked(path := cache.path_of(workspace)):
        block = build_context(own_wiki(workspace), Request("ops", "Run ship"))
    assert block.text and "needs care" not in block.text and "in the background" in block.warnings[0]
    assert warming._builders[path].wait(60) == 0
    assert len(given(workspace, "Run ship")) == 1
