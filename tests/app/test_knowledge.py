import json
import re
import subprocess
import sys

import pytest

from agentx_core.analytics.spool import record_tasks
from agentx_core.knowledge.observed import replace_observed
from tests.support.entity_facts import BOB, add, texts
from tests.support.tracing import ok, task


@pytest.fixture
def workspace(make_workspace):
    return make_workspace()


@pytest.fixture
def knowledge(cli, workspace):
    return lambda *arguments, **more: cli("knowledge", *arguments, cwd=workspace.root, **more)


@pytest.fixture
def data(knowledge):
    return lambda *arguments, **more: json.loads(knowledge(*arguments, "--json", **more).stdout)


def test_a_fact_from_adding_to_retiring(knowledge, data):
    about = ("--about", "host:web-01, app:orders", "--about", "team:Sales, Europe")
    fact = data("add", "Logs are in /var/log/orders", *about, "--kind", "location", "--by", "ann")["fact"]
    assert fact["about"] == ["app:orders", "host:web-01", "team:Sales, Europe"]
    assert data("search", "logs", "--kind", "location")[0]["id"] == fact["id"]
    assert data("pin", fact["id"])["status"] == "pinned"
    id = data("edit", fact["id"], "Logs are in /srv/orders", "--by", "bob")["fact"]["id"]
    assert [each["id"] for each in data("pin")] == data("page", "orders")["pinned"] == [id]
    shown = knowledge("page", "app:orders").stdout
    assert "Linked: host:web-01 (1), team:Sales, Europe (1)\nContributors: bob (1)" in shown
    assert data("unpin", id)["status"] == "unpinned" and data("retire", id)["status"] == "retired"
    assert "No fact is about" in knowledge("page", "app:orders").stderr


def test_whatever_an_agent_does_waits(cli, workspace, data):
    agent, id = {"AGENTX_AGENT_ID": "atlas"}, add(workspace, "Port 80").fact.id
    for arguments in (
        ("add", "Fast", "--about", "app:orders", "--by", "ann"),
        ("edit", id, "Slow"),
        ("retire", id),
    ):
        assert data(*arguments, env=agent)["status"] == "proposed"
    rows = {row.get("action"): row for row in data("inbox")}
    assert texts(workspace) == ["Port 80"] and {row["author"] for row in rows.values()} == {"atlas"}
    assert cli("approvals", "approve", rows[None]["id"], cwd=workspace.root, env=agent).returncode == 1
    assert (
        cli("approvals", "approve", rows[None]["id"], rows["retire"]["id"], cwd=workspace.root).returncode
        == 0
    )
    assert texts(workspace) == ["Fast"]


@pytest.mark.parametrize(
    ("arguments", "code", "said"),
    [
        (("add", "Text"), 2, "about nothing"),
        (("add", " ", "--about", "a"), 2, "is empty"),
        (("add", "x" * 1001, "--about", "a"), 2, "1,000 characters"),
        (("add", "Text", "--about", "host:"), 2, "has no name"),
        (("add", "Text", "--about", "a", "--kind", "rumour"), 2, "The kinds are"),
        (("page", "app:ordres"), 1, "Did you mean app:orders or team:orders?"),
        (("page", "orders"), 1, "app:orders or team:orders"),
        (("graph", "--limit", "301"), 2, "1 to 300"),
        (("retire", "k_none"), 1, "No fact in the wiki"),
    ],
)
def test_bad_input(workspace, knowledge, arguments, code, said):
    add(workspace, "Known", "app:orders", "team:orders")
    result = knowledge(*arguments)
    assert result.returncode == code and said in result.stderr


def test_the_graph_is_weighted_bounded_and_marks_tools_no_longer_seen(workspace, knowledge, data):
    add(workspace, "One", "app:orders", "host:a", "tool:OldFetch")
    add(workspace, "Two", "app:orders", "host:a", by=BOB)
    add(workspace, "Three", "app:orders", "runnable:Grep")
    add(workspace, "Alone", "app:island")
    record_tasks(
        workspace, [task(1, "a", ok("OldFetch"), started_at=1_600_000_000_000), task(2, "b", ok("Grep"))]
    )
    replace_observed(workspace, [])
    around = data("graph", "app:orders", "--limit", "2")
    assert around["edges"] == [{"source": "app:orders", "target": "host:a", "weight": 2}]
    assert around["totalNodes"] == 4 and data("page", "tool:grep")["total"] == 1
    nodes = data("graph", "--limit", "3")["nodes"]
    assert [(node["name"], node["noLongerSeen"]) for node in nodes] == [
        ("orders", False),
        ("a", False),
        ("OldFetch", True),
    ]
    assert "tool:OldFetch (no longer seen)" in knowledge("graph", "orders").stdout
    assert "OldFetch" not in knowledge("graph", "--hide-unseen").stdout


def test_names_stay_text_in_a_drawing(workspace, knowledge):
    add(workspace, "Odd", 'app:"]; click n0 <b>`x`</b> %%{init}%% &amp; \\', "host:end")
    labels = re.findall(r'(?m)^  n\d\["(.*)"\]$', knowledge("graph", "--format", "mermaid").stdout)
    assert len(labels) == 2 and re.fullmatch(r"app:(?:[\w /]|#\d+;)+", labels[0])
    dot = knowledge("graph", "--format", "dot").stdout
    assert r'n0 [label="app:\"]; click n0 <b>`x`</b> %%{init}%% &amp;amp; \\"];' in dot


def test_reading_imports_nothing_heavy(workspace):
    add(workspace, "Port 80")
    code = (
        "import sys; from agentx_core.knowledge.graph import *; from agentx_core.workspace import *;"
        "entity_page(open_workspace(), 'orders'); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=workspace.root, text=True).split()
    assert {"tantivy", "duckdb", "tomlkit", "filelock", "yaml", "markdown_it"}.isdisjoint(loaded)


@pytest.mark.parametrize("command", [("add", "Port 80", "--about", "a:b"), ("search", "port"), ("capture",)])
def test_a_folder_where_no_question_would_find_a_fact_takes_none(cli, tmp_path, command):
    result = cli("knowledge", *command, cwd=tmp_path)
    assert result.returncode == 1 and "has no agentx.json" in result.stderr
