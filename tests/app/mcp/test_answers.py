import asyncio
import json
import threading

import pytest

from agentx_app.mcp import local
from tests.support.fake_github import FakeGitHub
from tests.support.mcp_calls import call, refusal

pytestmark = pytest.mark.anyio

REPO = "harbor/billing"
EXPORT = {"export.md": "# Export timeout\n\nThe export timeout is issue #42, which is still open.\n"}


@pytest.fixture
def host():
    with FakeGitHub(REPO) as host:
        host.issue(42, "Export timeout", "closed")
        yield host


def reading(host, **settings):
    return {"live": {"sources": [host.source()], **settings}}


async def test_the_query_keeps_agentx_arguments_and_text_form(harbor, connected):
    async with connected(harbor, "support-agent") as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        text, answer = await call(
            client, "agentx_wiki_query", question="When does billing send reminders?", max_hops=9
        )

    schema = tools["agentx_wiki_query"].input_schema
    assert list(schema["properties"]) == ["question", "agent", "wiki_dir", "max_hops", "follow_up"]
    assert schema["required"] == ["question"] and schema["properties"]["max_hops"]["default"] == 2
    assert text.startswith(answer["answer"])
    assert '- The "grace period" rule [concept] (concepts/grace-period.md)' in text.split("\n")
    assert (answer["citations"][0]["lineStart"], answer["mode"]) == (13, "extractive")


async def test_a_stale_page_is_overruled_in_both_forms(project, connected, host):
    async with connected(project(EXPORT, query=reading(host))) as client:
        text, answer = await call(client, "agentx_wiki_query", question="Is the export timeout still open?")
    assert answer["live"][0]["state"] == "closed" and answer["stale"][0]["line"] == 3
    assert f"Read live at the source:\n- {answer['live'][0]['line']}" in text
    assert "Out of date:\n- export.md:3" in text


async def test_an_answer_from_a_search_says_so_in_place_of_citations(project, connected, host):
    async with connected(project(query=reading(host))) as client:
        text, _ = await call(
            client, "agentx_wiki_query", question="Is there an issue about the export timeout?"
        )
    assert "No wiki page was used" in text and "Citations" not in text


async def test_no_answer_is_a_result_and_no_page_at_all_is_an_error(project, connected):
    root = project()
    async with connected(root) as client:
        text, answer = await call(client, "agentx_wiki_query", question="Who flies the zeppelin?")
        assert text.startswith("(no answer)") and answer["confidence"] == "not-in-wiki"
        assert "empty" in await refusal(client, "agentx_wiki_query", question=" ")
        assert "limit is 2,000" in await refusal(client, "agentx_wiki_query", question="a" * 2001)
        (root / "docs/queue.md").unlink()
        assert "holds no page" in await refusal(client, "agentx_wiki_query", question="Which port?")


async def test_other_tools_answer_while_the_flow_is_loading(project, connected, monkeypatch):
    started, go_on, load = threading.Event(), threading.Event(), local.load_flows
    monkeypatch.setattr(local, "load_flows", lambda at: (started.set(), go_on.wait(20), load(at)))
    async with connected(project()) as client:
        asking = asyncio.create_task(call(client, "agentx_wiki_query", question="Which port has the queue?"))
        await asyncio.to_thread(started.wait, 20)
        assert "7001" in (await call(client, "ground", query="port"))[0]
        assert not asking.done()
        go_on.set()
        assert "7001" in (await asking)[0]


async def test_live_read_reads_an_issue_and_compares_a_deploy(project, connected, host):
    host.deploy("staging")
    host.merge_request(57, "Page the export", "merged")
    host.deploy("production")
    async with connected(project(query=reading(host))) as client:
        _, offered = await call(client, "list_corpora")
        text, issue = await call(client, "live_read", kind="issue", number=42)
        _, deploy = await call(client, "live_read", kind="deploy", repo=REPO, number=57)
        host.fail("compare")
        host.merge_request(58, "Later", "merged")
        partly, unknown = await call(client, "live_read", kind="deploy", number=58)

    assert [item["repo"] for item in offered["live"]["repositories"]] == [REPO]
    assert issue["state"] == "closed" and text == f"{issue['line']}\n{issue['url']}"
    assert deploy["environments"] == {"production": "deployed", "staging": "not deployed"}
    assert set(unknown["environments"].values()) == {"not known"} and unknown["notChecked"] in partly
    assert {request.method for request in host.requests} == {"GET"}


@pytest.mark.parametrize(
    ("settings", "read", "reason"),
    [
        ({"enabled": False}, {"kind": "issue", "number": 42}, "switched off"),
        ({"maxReads": 0}, {"kind": "issue", "number": 42}, "maxReads"),
        ({}, {"kind": "issue", "repo": "other/repo", "number": 42}, "is not listed"),
        ({}, {"kind": "issue", "number": -1}, "needs a number"),
        ({}, {"kind": "search", "words": "OR"}, "no word"),
        ({}, {"kind": "fleet"}, "no agentx source"),
        ({}, {"kind": "delete"}, "'issue', 'mr'"),
    ],
)
async def test_a_refused_read_sends_nothing(project, connected, host, settings, read, reason):
    async with connected(project(query=reading(host, **settings))) as client:
        assert reason in await refusal(client, "live_read", **read)
    assert not host.requests


async def test_a_read_that_fails_is_an_error_and_not_a_fact(project, connected, host):
    host.fail()
    async with connected(project(query=reading(host))) as client:
        assert "Could not check #42" in await refusal(client, "live_read", kind="issue", number=42)


async def test_edited_settings_apply_at_once_and_let_a_running_read_end(project, connected, host):
    root = project(query=reading(host))
    settings = json.loads((root / "agentx.json").read_text())
    settings["wiki"]["query"]["live"]["enabled"] = False
    host.delay = 0.5
    async with connected(root) as client:
        running = asyncio.create_task(call(client, "live_read", kind="issue", number=42))
        while not host.requests and not running.done():
            await asyncio.sleep(0.01)
        (root / "agentx.json").write_text(json.dumps(settings))
        assert (await call(client, "list_corpora"))[1]["live"]["enabled"] is False
        assert "switched off" in await refusal(client, "live_read", kind="issue", number=42)
        assert (await running)[1]["state"] == "closed"
