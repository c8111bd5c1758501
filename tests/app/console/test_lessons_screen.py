import json
import re

import pytest

from agentx_app.console.visit import url
from agentx_core.analytics.spool import record_tasks
from agentx_models.traces import Step, TaskTrace
from tests.support.charted import add_runs
from tests.support.console import HOSTILE, assert_inert, elements, text_of

HOME = "/console/lessons"


@pytest.fixture
def workspace(make_workspace):
    return make_workspace({"a.md": "# A\n\nText.\n"})


def charts(reply):
    return [json.loads(each["data-chart"]) for each in elements(reply, "canvas")]


def test_each_empty_tab_says_what_to_do(console, make_workspace):
    client = console(make_workspace(config={}))
    for tab in ("", "/failures", "/tasks", "/questions", "/cost"):
        reply = client.get(HOME + tab)
        assert reply.status_code == 200 and 'class="empty"' in reply.text, tab
    assert client.get(f"{HOME}?since=soon").status_code == 400
    assert client.get(f"{HOME}/task?id=none").status_code == 404


def test_the_figures_are_the_traces_and_hostile_text_stays_text(console, workspace, cli):
    add_runs(workspace)
    cli("wiki", "query", f"Where is the zebra {HOSTILE}", cwd=workspace.root)
    client = console(workspace)
    tabs = ("", "/failures", "/tasks", "/questions", "/cost")
    replies = [client.get(HOME + tab) for tab in tabs] + [client.get(url("lessons/task", id=f"{HOSTILE}-1"))]
    for reply in replies:
        assert HOSTILE in text_of(reply)
        assert_inert(reply)
    effects, failures, _, questions, cost, task = replies
    assert "Helps Runs use fewer tokens" in text_of(effects) and "518 (-49%)" in text_of(effects)
    assert [each["label"] for each in charts(effects)[0]["series"]] == ["before", "after"]
    assert {
        bool(re.fullmatch(r"\d\d? \w{3}( \d{4})?", tick[1])) for tick in charts(effects)[0]["xTicks"]
    } == {True}
    assert [each["data"] for each in charts(failures)[0]["series"]] == [[4], [0]]
    assert url("lessons/task", id=f"{HOSTILE}-3") in [each["href"] for each in elements(failures, "a")]
    assert "Where is the zebra" in text_of(questions)
    assert "$5.75" in text_of(cost) and "leaves out 1 run" in text_of(cost)
    assert charts(cost)[0]["series"][0]["data"] == [None] + [0.25] * 23
    assert f"Error{HOSTILE}" in text_of(task)


def test_the_period_and_the_agent_narrow_each_tab(console, workspace):
    add_runs(workspace, "mail", "ops")
    add_runs(workspace, "ftp", "sales")
    client = console(workspace)
    assert len(charts(client.get(HOME))) == 2 and len(charts(client.get(f"{HOME}?agent=ops"))) == 1
    assert charts(client.get(f"{HOME}/failures?agent=ops"))[0]["labels"] == [["mail", "ops"]]
    assert not charts(client.get(f"{HOME}/failures?since=7d"))
    assert "$1.75" in text_of(client.get(f"{HOME}/cost?since=7d&agent=sales"))
    assert client.get(f"{HOME}/tasks?since=7d&agent=ops").text.count("Send the report") == 7
    assert "No task fits" in text_of(client.get(f"{HOME}/tasks?status=error"))


def test_lists_are_paged_and_charts_are_bounded(console, workspace):
    for n in range(11):
        add_runs(workspace, "mail", f"agent-{n:02}")
    steps = tuple(Step(seq=n, tool=f"tool-{n}", status="ok") for n in range(60))
    bare = {"agent_id": "a", "session_id": "s", "source": "api", "status": "unknown", "started_at": 0}
    record_tasks(workspace, [TaskTrace(task_id="long", steps=steps, **bare)])
    client = console(workspace)
    assert [len(charts(client.get(f"{HOME}?page={page}"))) for page in ("x", 2, 99)] == [10, 1, 1]
    last = client.get(f"{HOME}/tasks?page=6")
    assert "251–264 of 264" in text_of(last) and last.text.count("Send the report") == 14
    later = text_of(client.get(f"{HOME}/task?id=long&page=2"))
    assert "tool-59" in later and "tool-49" not in later
    assert len(charts(client.get(f"{HOME}/cost?since=all"))[0]["labels"]) == 366
