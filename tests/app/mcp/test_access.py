import shutil

import pytest

from tests.support.fixed_answers import mask_answer_ids
from tests.support.mcp_calls import call, refusal

pytestmark = pytest.mark.anyio

STORE = ".agentx/wiki/agents/ops-agent/graph"
NOTES = ".agentx/agent-memory/ops_agent"
PRIVATE = "decisions/cloudmere-price-ceiling.md"
QUESTIONS = ("What is the Cloudmere price ceiling?", "Which bucket keeps the nightly database dumps?")


async def everything_told(client, root):
    """What every tool says when it is pointed at ops-agent's private pages and notes."""
    calls = [("list_corpora", {}), ("live_read", {"kind": "search", "words": "cloudmere"})]
    for question in QUESTIONS:
        calls.append(("ground", {"query": question}))
        calls += [
            ("agentx_wiki_query", {"question": question, "agent": agent, "wiki_dir": dir and str(root / dir)})
            for agent in (None, "ops-agent")
            for dir in (None, ".agentx/wiki", STORE, NOTES)
        ]
    calls += [("list_tree", {"path": path}) for path in ("", "@ops-agent", "@ops-agent/decisions", "note:")]
    calls += [
        ("read_markdown", {"path": path, **more})
        for more in ({}, {"agent": "ops-agent"}, {"lines": "999"})
        for path in (
            PRIVATE,
            f"@ops-agent/{PRIVATE}",
            f"@shared/agents/ops-agent/graph/{PRIVATE}",
            "@ops-agent/decisions/unreadable.md",
            "@ops-agent/_index.md",
            "@ops-agent/WIKI.md",
            "@shared/raw/entries/2026-09-24_ops-agent-mufp8b7j.md",
            "note:reference_backup_bucket.md",
            "note:../ops_agent/reference_backup_bucket.md",
        )
    ]
    return [
        mask_answer_ids((await client.call_tool(tool, arguments)).model_dump_json())
        for tool, arguments in calls
    ]


@pytest.mark.parametrize(
    ("agent", "variable", "sees_them"),
    [
        ("support-agent", None, False),
        (None, None, False),
        ("ops-agent", "support-agent", False),
        ("ops-agent", None, True),
        (None, "ops-agent", True),
    ],
)
async def test_only_the_owner_can_tell_that_its_private_pages_and_notes_exist(
    harbor, connected, monkeypatch, agent, variable, sees_them
):
    if variable:
        monkeypatch.setenv("AGENTX_AGENT_ID", variable)
    (harbor / STORE / "decisions/unreadable.md").write_bytes(b"\0\1\2")
    async with connected(harbor, agent) as client:
        with_them = await everything_told(client, harbor)
        shutil.rmtree(harbor / STORE / "decisions")
        shutil.rmtree(harbor / NOTES)
        without_them = await everything_told(client, harbor)

    assert (with_them != without_them) == sees_them
    for secret in ("4,800", "Cloudmere Price Ceiling", "harbor-dumps"):
        assert (secret in "".join(with_them)) == sees_them


async def test_naming_another_agent_starts_from_the_pages_that_it_shares(harbor, connected):
    async with connected(harbor, "support-agent") as client:
        _, answer = await call(
            client, "agentx_wiki_query", question="When is the staging database reset?", agent="ops-agent"
        )
        (cited, *_) = answer["citations"]
        text, _ = await call(
            client, "read_markdown", path=cited["path"], agent="ops-agent", line_numbers=False
        )
        assert cited["quote"] in text
    assert cited["path"].endswith("places/staging-cluster.md")


async def test_wiki_dir_names_only_a_folder_that_the_settings_offer(project, connected):
    root = project(corpora={"hr": "hr"})
    for folder in ("hr", "other", "docs/part"):
        (root / folder).mkdir()
        (root / folder / "leave.md").write_text("# Leave\n\nAnnual leave is 25 days.\n")
    asked = {"question": "How much annual leave is there?"}
    async with connected(root, "helper") as client:
        for offered in ("hr", "./docs/../hr/", str(root / "hr")):
            assert "[leave.md:3-3]" in (await call(client, "agentx_wiki_query", wiki_dir=offered, **asked))[0]
        others = ("other", "missing", "docs/part", "..", "~", "a\0b", "a" * 5000)
        (said,) = {await refusal(client, "agentx_wiki_query", wiki_dir=dir, **asked) for dir in others}
    assert "list_corpora" in said
