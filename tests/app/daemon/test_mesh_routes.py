import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from fastapi.testclient import TestClient

from agentx_core.mesh import serving
from agentx_core.workspace import open_workspace
from tests.support import agentx_reader
from tests.support.absorbing import OPS, add_entry
from tests.support.console import light_app
from tests.support.daemon import Daemon
from tests.support.entity_facts import add
from tests.support.fake_peer import TOKEN, sync

SECRET = "postgres://app:made-up-pw9@db.example/x"
BILLING = "projects/harbor-billing.md"


def client(root, who="peer"):
    """With a peer's token, the operator's, or an agent's."""
    (root / ".env").write_text(f"MESH_TOKEN={TOKEN}\n")
    app = light_app(open_workspace(root))
    tokens = app.state.daemon.tokens
    token = {"peer": TOKEN, "operator": tokens.operator()}.get(who) or tokens.create(who)[1]
    return TestClient(app, "http://localhost", headers={"Authorization": f"Bearer {token}"})


def get(http, route, **params):
    return http.get(f"/wiki/{route}", params=params).raise_for_status().json()


def everything(http):
    replies = [get(http, "entries"), agents := get(http, "agents")]
    for agent in agents["agents"]:
        replies.append(get(http, "articles", agent=agent["agentId"]))
        replies += [get(http, "article", agent=agent["agentId"], path=a["path"]) for a in agent["articles"]]
    return json.dumps(replies, ensure_ascii=False)


def ids(reply):
    return [entry["id"] for entry in reply["entries"]]


def test_the_routes_answer_in_agentxs_shapes(agentx_folder):
    http = client(agentx_folder)
    entries = get(http, "entries", agent="support-agent")
    assert (entries["nodeId"], entries["count"], list(entries)) == (
        "harbor-1",
        2,
        ["nodeId", "count", "entries"],
    )
    assert list(entries["entries"][0]) == ["id", "date", "agentId", "source", "sourceContext", "content"]
    assert ids(get(http, "entries", after="2026-10-08")) == ["ops-agent-muzqve1j"]
    assert http.get("/wiki/entries?after=soon").status_code == 400
    agents = {each.pop("agentId"): each for each in get(http, "agents")["agents"]}
    assert list(agents) == ["harbor-1-shared", "ops-agent", "support-agent"]
    counts = {"totalEntries": 2, "totalArticles": 3, "cited": 1, "readNotCited": 0, "unabsorbed": 1}
    assert len(agents["ops-agent"].pop("articles")) == 3 and agents["ops-agent"] == counts
    indexed = json.loads((agentx_folder / OPS / "_index.json").read_text())["articles"][1]
    row = get(http, "articles", agent="ops-agent")["articles"][0]
    assert row.pop("hash") and row | {"backlinks": 0} == indexed | {"backlinks": 0}
    article = get(http, "article", agent="ops-agent", path=row["path"])
    header, body = agentx_reader.parse(agentx_folder / OPS / row["path"])
    assert article["content"] == body and article["lastUpdated"] == header["last_updated"]
    assert all(article[key] == header[key] for key in ("title", "tags", "owner", "created", "sources"))


@pytest.mark.parametrize("who", ["peer", "operator", "ops-agent"])
def test_nothing_restricted_and_no_secret_leaves_with_any_token(agentx_folder, who):
    add_entry(agentx_folder, "hidden-1", "The plum-otter deal.", private=True)
    add_entry(agentx_folder, "leaky-1", f"Use {SECRET}")
    with (agentx_folder / OPS / BILLING).open("a") as page:
        page.write(f"\n\n{SECRET} [the cap](../decisions/cloudmere-price-ceiling.md), [[Zoé Benaïssa|her]]")
        page.write("\n\n[cap]: ../decisions/cloudmere-price-ceiling.md\n\nSee [[Release Checklist]].")
    http = client(agentx_folder, who)
    sent = everything(http)
    assert "leaky-1" in sent and "[[Release Checklist]]" in sent and "(not shared)" in sent
    hidden = ("plum-otter", "hidden-1", "made-up-pw9", "ceiling", "4,800", "benaïssa", "staging cluster")
    behind_them = ("mufp8b7j", "mupjr1qq", "mub13bw0", "memory:")
    assert [word for word in (*hidden, *behind_them) if word in sent.lower()] == []
    paths = ("decisions/cloudmere-price-ceiling.md", "places/staging-cluster.md", "none.md", "_index.md")
    outside = ("../_absorbed.json", "../../../raw/entries/2026-09-24_ops-agent-mufp8b7j.md", "/etc/passwd")
    replies = [http.get("/wiki/article", params={"agent": "ops-agent", "path": p}) for p in paths + outside]
    assert {(reply.status_code, reply.text) for reply in replies} == {(404, replies[2].text)}
    others = {entry["agentId"] for entry in get(http, "entries", agent="support-agent")["entries"]}
    assert others == (set() if who == "ops-agent" else {"support-agent"})


def test_a_page_made_private_and_its_entries_are_withheld_at_once_also_once_it_is_gone(agentx_folder):
    http, path = client(agentx_folder), "events/2026-10-02-export-timeout.md"
    assert "ops-agent-muquth6b" in everything(http)
    file = agentx_folder / OPS / path
    file.write_text(file.read_text().replace("access: public", "access: private"))
    assert http.get("/wiki/article", params={"agent": "ops-agent", "path": path}).status_code == 404
    assert "muquth6b" not in everything(http) and 'Export all\\" times out' not in everything(http)
    (agentx_folder / OPS / "decisions/cloudmere-price-ceiling.md").unlink()
    assert "4,800" not in everything(http)


def test_copies_and_synced_entries_are_not_passed_on(agentx_folder):
    add_entry(agentx_folder, "relayed", "From a peer.", source="slack@dock")
    (agentx_folder / OPS).with_name("_synced.json").write_text("{}")
    http = client(agentx_folder)
    assert "relayed" not in ids(get(http, "entries"))
    assert get(http, "articles", agent="ops-agent")["articles"] == []


def test_a_folder_with_only_facts_is_served_but_not_to_a_peer(tmp_path):
    (tmp_path / "agentx.json").write_text("{}")
    add(open_workspace(tmp_path), "The crate is in bay nine.")
    replies = [client(tmp_path, who).get("/api/pages/@knowledge/facts.toml") for who in ("ops", "peer")]
    assert [(each.status_code, "bay nine" in each.text) for each in replies] == [(200, True), (404, False)]


def test_a_cursor_brings_a_list_in_parts(agentx_folder, monkeypatch):
    monkeypatch.setattr(serving, "PART_BYTES", 1)
    http, parts, cursor = client(agentx_folder), [], ""
    while cursor is not None:
        reply = get(http, "entries", cursor=cursor)
        parts, cursor = [*parts, ids(reply)], reply.get("next")
    assert parts == [[id] for id in ids(get(http, "entries"))] and len(parts) == 4


def test_two_daemons_sync_each_other(agentx_folder, make_workspace):
    pages = {
        "runbooks/pilot.md": "# Pilot\n\nThe pilot boat moors at berth 4.",
        "_posts/tide.mdx": "# Tide\n\nIt turns at noon.",
        "deal.md": "---\naccess: private\n---\nThe plum-otter deal.",
    }
    dock = make_workspace(pages, {"node": {"id": "dock"}}).root
    add_entry(dock, "crane-1", "User: Which berth?\n\nAgent: Berth 4.", agent="crane")
    daemons = [Daemon(root, prefect=False) for root in (agentx_folder, dock)]
    for daemon, other in zip(daemons, reversed(daemons), strict=True):
        bind = json.loads((other.root / "agentx.json").read_text())["node"]["bind"]
        daemon.configure({"mesh": {"peers": [{"url": f"http://{bind}", "token": TOKEN}]}})
    with ExitStack() as running, ThreadPoolExecutor() as pool:
        harbor, docked = pool.map(running.enter_context, daemons)
        [at_harbor], [at_dock] = sync(agentx_folder), sync(dock)
        assert (at_harbor.entries.added, at_dock.entries.added) == (1, 4)
        assert [(copy.stored_as, copy.added) for copy in at_harbor.copies] == [("dock-pages", 2)]
        assert sum(copy.added for copy in at_dock.copies) == 6
        assert "14 days" in docked.ask("How long does an account work after the due date?").json()["answer"]
        for report in (*sync(agentx_folder), *sync(dock)):
            assert not (report.failed or report.entries.added or report.entries.left_out)
            assert not any(copy.added + copy.updated + copy.removed for copy in report.copies)
        (dock / "docs/runbooks/pilot.md").write_text("# Pilot\n\nThe pilot boat moors at berth 7.")
        assert sync(agentx_folder)[0].copies[0].updated == 1
        answer = harbor.ask("Where does the pilot boat moor?").json()
        assert "berth 7" in answer["answer"]
        assert answer["citations"][0]["path"] == "@dock-pages/runbooks/pilot.md"
        assert TOKEN not in harbor.log() + docked.log()
    for root in (agentx_folder, dock):
        agentx_reader.check_folder(root / ".agentx/wiki")
