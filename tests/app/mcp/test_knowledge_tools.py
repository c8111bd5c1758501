from types import SimpleNamespace

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp.types import ElicitResult

from agentx_app.mcp.http import McpEndpoint
from agentx_app.mcp.local import LocalWiki
from agentx_app.mcp.server import build_server
from agentx_core.knowledge.curating import retire_fact
from agentx_core.knowledge.inbox import waiting
from agentx_core.workspace import open_workspace
from agentx_models.pages import Viewer
from tests.support.daemon import AGENTX
from tests.support.entity_facts import ANN, add, pinned, propose, texts
from tests.support.mcp_calls import PROTOCOLS, call, refusal

pytestmark = pytest.mark.anyio

YES = ElicitResult(action="accept", content={"confirm": True})
NOES = (
    ElicitResult(action="decline"),
    ElicitResult(action="cancel"),
    ElicitResult(action="accept", content={"confirm": False}),
)


@pytest.fixture
def workspace(project):
    return open_workspace(project())


def three_calls(workspace):
    return (
        (
            "review_wiki_fact",
            {"id": propose(workspace, "Draft").fact.id, "decision": "approve", "text": "Final"},
        ),
        ("edit_wiki_fact", {"id": add(workspace, "Port 80").fact.id, "text": "Port 81"}),
        ("retire_wiki_fact", {"id": add(workspace, "Stale").fact.id, "reason": "It moved."}),
    )


async def test_reading_proposing_and_pinning(workspace, connected):
    id = add(workspace, "Logs are in /var/log/orders", "app:orders", "host:web-01").fact.id
    async with connected(workspace.root, "atlas") as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert set(tools["retire_wiki_fact"].input_schema["properties"]) == {"id", "reason"}
        assert id in (await call(client, "search_wiki", query="logs", entity="app:orders"))[0]
        assert (await call(client, "wiki_page", entity="web-01"))[1]["linked"][0]["entity"] == "app:orders"
        assert (await call(client, "wiki_graph", entity="app:orders"))[1]["edges"][0]["weight"] == 1
        await call(client, "propose_fact", text="Logs rotate daily", about=["app:orders"])
        (row,) = (await call(client, "list_wiki_inbox"))[1]["facts"]
        assert (row["author"], row["source"], row["status"]) == ("atlas", "mcp", "pending")
        assert "rotate" not in (await call(client, "search_wiki", query="logs rotate"))[0]
        await call(client, "pin_wiki_fact", id=id)
        assert len(pinned(workspace)) == 1
        await call(client, "pin_wiki_fact", id=id, pinned=False)
        assert pinned(workspace) == []
        assert "No fact in the wiki" in await refusal(client, "retire_wiki_fact", id="k_none")
        secret = "postgres://app:made-up-pw9@db.example/x"
        assert "looks like a password" in await refusal(client, "edit_wiki_fact", id=id, text=secret)


@pytest.mark.parametrize("mode", PROTOCOLS)
async def test_only_a_yes_changes_anything(workspace, mode):
    calls, asked, answers = three_calls(workspace), [], []

    async def person(context, parameters):
        asked.append(parameters.message)
        return answers.pop()

    arguments = ["mcp", "--agent", "atlas", "--cwd", str(workspace.root)]
    server = StdioServerParameters(command=AGENTX, args=arguments)
    async with Client(server, mode=mode, elicitation_callback=person) as client:

        async def statuses(answer):
            answers.extend([answer] * 3)
            return [(await call(client, tool, **arguments))[1]["status"] for tool, arguments in calls]

        for no in NOES:
            assert await statuses(no) == ["declined"] * 3
        assert (texts(workspace), len(waiting(workspace))) == (["Port 80", "Stale"], 1)
        assert await statuses(YES) == ["approved", "edited", "retired"]
    assert (texts(workspace), waiting(workspace)) == (["Final", "Port 81"], [])
    assert "Final" in asked[0] and "Port 80" in asked[1] and "Port 81" in asked[1] and "It moved." in asked[2]


@pytest.mark.parametrize("mode", PROTOCOLS)
async def test_with_a_client_that_cannot_ask_they_wait(workspace, mode):
    wiki = LocalWiki(workspace.root, None, None)
    async with Client(build_server(lambda _: wiki.backend()), mode=mode) as client:
        for tool, arguments in three_calls(workspace):
            assert "waits" in (await call(client, tool, **arguments))[0]
    rows = {row.action: row for row in waiting(workspace)}
    assert texts(workspace) == ["Port 80", "Stale"] and set(rows) == {None, "edit", "retire"}
    assert rows[None].evidence == ("mcp-client would approve it as: Final",)


@pytest.mark.parametrize("mode", PROTOCOLS)
async def test_a_fact_that_went_while_the_person_was_asked_does_not_come_back(workspace, mode):
    wiki, id = LocalWiki(workspace.root, None, None), add(workspace, "Port 80").fact.id

    async def person(context, parameters):
        retire_fact(workspace, id, ANN)
        return YES

    async with Client(
        build_server(lambda _: wiki.backend()), mode=mode, elicitation_callback=person
    ) as client:
        assert id in await refusal(client, "edit_wiki_fact", id=id, text="Port 81")
    assert texts(workspace) == []


@pytest.mark.parametrize(
    ("mode", "is_person", "status"),
    [("auto", False, "proposed"), ("auto", True, "retired"), ("legacy", True, "proposed")],
)
async def test_over_http_an_agents_token_cannot_say_yes_for_the_person(workspace, mode, is_person, status):
    viewer = Viewer(is_person=True) if is_person else Viewer(agent="atlas")
    endpoint = McpEndpoint(lambda _: SimpleNamespace(viewer=viewer, workspace=workspace))

    async def yes(context, parameters):
        return YES

    async with (
        endpoint.lifespan(),
        httpx2.AsyncClient(transport=httpx2.ASGITransport(endpoint)) as http,
        Client(
            streamable_http_client("http://localhost/mcp", http_client=http),
            mode=mode,
            elicitation_callback=yes,
        ) as client,
    ):
        _, outcome = await call(client, "retire_wiki_fact", id=add(workspace, "Stale").fact.id)
    assert outcome["status"] == status
