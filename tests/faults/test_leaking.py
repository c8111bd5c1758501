"""Secrets, and one agent's private page."""

import json
import re

import anyio
import pytest
from mcp import Client

from agentx_app.mcp.local import LocalWiki
from agentx_app.mcp.server import build_server
from agentx_core.wiki.folder import open_wiki
from agentx_core.workspace import open_workspace
from tests.support.absorbing import OPS
from tests.support.console import ConsoleClient, light_app
from tests.support.fixed_answers import mask_answer_ids
from tests.support.model_server import ModelServer, http_error
from tests.support.remembering import SECRET, files_holding
from tests.support.searching import Searching
from tests.support.trace_store import stored_bytes

HEADER = '---\ntitle: "{}"\nowner: ops-agent\naccess: {}\n---\n\n'
QUESTION = "What does the heron guard?"
PRIVATE = "@ops-agent/concepts/den.md"


def by_command(root, agent, cli):
    commands = [
        ("search", "heron guards otter", "--json"),
        ("read", PRIVATE),
        ("history", PRIVATE),
        ("tree", "--json"),
        ("query", QUESTION, "--linked", "5", "--agent", "ops-agent", "--json"),
        ("query", QUESTION, "--method", "catalog"),
        # Only the private page has `otter`, and an answer names the words that no page has.
        ("query", "Which otter does the heron guard?", "--agent", "ops-agent"),
        ("status", "--json"),
        ("index",),
        ("lint", "--json"),
    ]
    results = (cli("wiki", *command, cwd=root, env={"AGENTX_AGENT_ID": agent}) for command in commands)
    return [(each.returncode, each.stdout, each.stderr) for each in results]


def by_mcp(root, agent, cli):
    calls = {
        "ground": {"query": "heron guards otter"},
        "read_markdown": {"path": PRIVATE},
        "list_tree": {},
        "agentx_wiki_query": {"question": QUESTION, "agent": "ops-agent"},
    }

    async def told():
        wiki = LocalWiki(root, agent, None)
        async with Client(build_server(lambda _: wiki.backend())) as client:
            results = [(await client.call_tool(*call)).model_dump_json() for call in calls.items()]
        await wiki.aclose()
        return results

    return anyio.run(told)


def by_web(root, agent, cli):
    token = cli("token", "create", "--agent", agent, cwd=root).stdout.strip()
    paths = [
        *("/api/search?q=heron guards otter", f"/api/pages/{PRIVATE}", "/api/pages", "/wiki/agents"),
        *("/wiki/articles?agent=ops-agent", "/console/wiki/page?path=@ops-agent/concepts/heron.md"),
    ]
    with ConsoleClient(light_app(open_workspace(root))) as web:
        web.headers["Authorization"] = f"Bearer {token}"
        asked = web.post("/api/query", json={"question": QUESTION, "linked": 5, "agent": "ops-agent"})
        return [(reply.status_code, reply.text) for reply in (asked.raise_for_status(), *map(web.get, paths))]


@pytest.mark.parametrize("told", [by_command, by_mcp, by_web])
def test_another_agent_cannot_tell_whether_a_private_page_links_to_a_public_one(agentx_folder, cli, told):
    def seen(agent):
        said = mask_answer_ids(json.dumps(told(agentx_folder, agent, cli)))
        return re.sub(r'([mM]s\\*": ?)[\d.]+', r"\1", said)

    settings = json.loads((agentx_folder / "agentx.json").read_text())
    settings["wiki"] = {"query": {"linkedPages": 5}}
    (agentx_folder / "agentx.json").write_text(json.dumps(settings))
    (folder := agentx_folder / OPS / "concepts").mkdir()
    (folder / "heron.md").write_text(HEADER.format("Heron", "public") + "The heron guards the north quay.")
    without = seen("support-agent")
    (folder / "den.md").write_text(
        HEADER.format("Burrow", "private") + "The [[Heron]] guards the plum-otter."
    )

    assert "north quay" in without and seen("support-agent") == without
    assert "plum-otter" in (own := seen("ops-agent")) and "Burrow" in own


def test_a_password_as_a_fact_in_a_trace_and_on_a_page_reaches_no_store_and_no_prompt(
    make_workspace, cli, tmp_path
):
    for number in range(3):
        call = {
            "id": "c",
            "type": "function",
            "function": {"name": "psql", "arguments": json.dumps({"dsn": SECRET})},
        }
        messages = [
            {"role": "user", "content": f"Migrate the ledger at {SECRET}"},
            {"role": "assistant", "content": None, "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "c", "content": f"Error: connection to {SECRET} refused"},
            {
                "role": "assistant",
                "content": f"The ledger migration failed, since {SECRET} refused the connection.",
            },
        ]
        chat = {"session_id": f"s{number}", "agent": "ops", "reward": 0, "messages": messages}
        (tmp_path / f"chat{number}.json").write_text(json.dumps(chat))
    with ModelServer(http_error(400)) as model:
        workspace = make_workspace(
            {"db.md": f"The ledger is at {SECRET} now.\n"}, {"llm": model.config("openai")}
        )

        def as_facts(text):
            return [
                cli(*command, cwd=workspace.root)
                for command in (
                    (
                        "wiki",
                        "facts",
                        "set",
                        "--subject",
                        "db",
                        "--attribute",
                        text[:3],
                        "--source",
                        "log",
                        "--value",
                        text,
                    ),
                    ("knowledge", "add", text, "--about", "app:ledger"),
                    ("memory", "add", "db", text, "--agent", "ops"),
                )
            ]

        results = as_facts(SECRET)
        assert all(result.returncode for result in results)
        for harmless in ("Rotate the token monthly", "Fixed in 9fceb02d0ae598e95dc970b74767f19372d61af8"):
            assert [result.returncode for result in as_facts(harmless)] == [0, 0, 0]
        results.append(cli("ingest", *tmp_path.glob("chat*.json"), cwd=workspace.root))
        for command in (
            ("wiki", "query", f"Is the ledger at {SECRET}?"),
            ("wiki", "summarize"),
            ("wiki", "absorb"),
            ("wiki", "promote", "--failures", "--commit", "--since", "3650d"),
            ("memory", "facts", "extract"),
            ("knowledge", "suggest"),
        ):
            model.requests.clear()
            results.append(cli(*command, cwd=workspace.root))
            sent = json.dumps([request.body for request in model.requests])
            assert "db.example" in sent and "made-up-pw9" not in sent, (command, results[-1])

    assert "made-up-pw9" not in "".join(result.stdout + result.stderr for result in results)
    assert files_holding(workspace.root, "made-up-pw9") == [open_wiki(workspace).root / "db.md"]
    assert b"db.example" in stored_bytes(workspace) and b"made-up-pw9" not in stored_bytes(workspace)
    assert (Searching(workspace).paths("db.example"), Searching(workspace).paths("pw9")) == (["db.md"], [])
