import json
import stat
import subprocess
from contextlib import closing
from http.client import HTTPConnection

import httpx
import pytest

from agentx_models import __version__
from tests.support.asking import claim, live, script
from tests.support.daemon import server_sent
from tests.support.fake_gitlab import FakeGitLab
from tests.support.model_server import hang
from tests.support.prefect_server import eventually

BILLING = "What does Harbor Billing do?"
PRIVATE = "decisions/cloudmere-price-ceiling.md"
PEER = "shared-with-the-other-office"


def test_status_has_the_addresses_and_the_counts(daemon):
    before = daemon.status()
    daemon.ask(BILLING)
    status = json.loads(daemon.run("daemon", "status", "--json").stdout)
    bind = json.loads((daemon.root / "agentx.json").read_text())["node"]["bind"]
    assert (status["running"], status["pid"], status["url"]) == (True, daemon.process.pid, f"http://{bind}")
    assert (status["prefectApiUrl"], status["warnings"]) == (status["prefectUiUrl"] + "/api", [])
    assert status["recorded"] + status["unrecorded"] == before["recorded"] + before["unrecorded"] + 1


def test_a_query_is_a_flow_run_on_a_server_that_needs_its_password(daemon):
    id = daemon.recorded_run(BILLING, daemon.support)
    eventually(lambda: daemon.prefect("GET", f"/flow_runs/{id}").json()["state_type"] == "COMPLETED")
    run = daemon.prefect("GET", f"/flow_runs/{id}").json()
    assert (run["name"], run["tags"]) == ("question from support-agent", ["agent:support-agent"])
    done = {**_of_run(id), "task_runs": {"state": {"type": {"any_": ["COMPLETED"]}}}}
    eventually(lambda: daemon.prefect("POST", "/task_runs/count", json=done).json() == 4)
    assert daemon.prefect("GET", "/flows/name/daemon-warm-up").status_code == 404
    assert httpx.get(f"{daemon.prefect_api_url}/flow_runs/{id}", trust_env=False).status_code == 401
    page = httpx.get(daemon.status()["prefectUiUrl"], trust_env=False, follow_redirects=True)
    assert "<title>Prefect" in page.text


def test_secrets_are_in_private_files_that_git_ignores_and_nowhere_else(daemon):
    password = (daemon.folder / "prefect.password").read_text().strip().partition(":")[2]
    daemon.ask(BILLING, daemon.ops)
    for name in ("operator.token", "prefect.password", "tokens.json"):
        assert stat.S_IMODE((daemon.folder / name).stat().st_mode) == 0o600
    commands = [" ".join(each.cmdline()) for each in (daemon.process, *daemon.process.children(True))]
    shown = [daemon.log(), daemon.started.stdout, daemon.run("daemon", "status").stdout, *commands]
    shown += [(daemon.folder / name).read_text() for name in ("output", "state.json", "tokens.json")]
    assert not [secret for secret in (password, daemon.operator_token, daemon.ops) if secret in str(shown)]
    git = ["git", "-C", daemon.root]
    subprocess.run([*git, "init", "-q"], check=True)
    untracked = subprocess.run(
        [*git, "status", "--porcelain", "-uall"], capture_output=True, text=True
    ).stdout
    assert ".agentx/wiki/" in untracked and ".agentx/daemon" not in untracked
    assert [path.name for path in daemon.folder.parent.glob("daemon*")] == ["daemon"]


def test_progress_comes_as_events_and_then_the_same_answer(daemon):
    with daemon.stream("POST", "/api/query", json={"question": BILLING}) as reply:
        *steps, (last, answer) = server_sent(reply)
    assert steps[0] == ("progress", {"step": "Searching the pages"})
    assert (last, answer["citations"]) == ("answer", daemon.ask(BILLING).json()["citations"])
    assert answer["citations"][0]["path"] == "projects/harbor-billing.md"


def test_search_and_pages_give_what_the_commands_give(daemon):
    for route, params, command in [
        ("/api/search", {"q": "invoices", "limit": 2}, ["search", "invoices", "--limit", 2]),
        ("/api/pages", {"private": True}, ["tree", "--private"]),
        (f"/api/pages/{PRIVATE}", {"lines": "2-3"}, ["read", PRIVATE, "--lines", "2-3"]),
    ]:
        assert daemon.get(route, **params).json() == json.loads(daemon.run("wiki", *command, "--json").stdout)


def test_every_route_but_health_and_mesh_needs_a_token(daemon):
    document = daemon.get("/openapi.json", daemon.support).json()
    routes = [(method, path) for path, methods in document["paths"].items() for method in methods]
    assert len(routes) >= 9 and document["security"] == [{"token": []}]
    routes += [("post", "/mcp"), ("post", "/local/query"), ("get", "/openapi.json"), ("get", "/nowhere")]
    for method, path in routes:
        for headers in ({}, {"Authorization": "Bearer"}, {"Authorization": b"Bearer caf\xe9"}):
            reply = daemon.request(method, path, False, headers)
            assert reply.status_code == (200 if path in ("/health", "/mesh") else 401), path
    assert "agentx token create" in reply.json()["error"]


def test_health_and_mesh_have_agentxs_shape_and_no_secret(daemon):
    peers = [{"name": "dock", "url": "http://ann:pw@dock.example:18800", "token": PEER}]
    daemon.configure({"mesh": {"peers": peers}})
    health = daemon.get("/health", False).json()
    assert (health["node"]["name"], health["version"], health["commit"]) == (
        "Harbor office",
        __version__,
        None,
    )
    assert daemon.request("HEAD", "/health", False).status_code == 200
    assert daemon.get("/mesh", False).json() == [{"peer": "dock", "peerUrl": "http://dock.example:18800"}]


def test_another_sites_name_or_page_is_refused(daemon):
    def status(**headers):
        return daemon.request("GET", "/api/status", headers=headers).status_code

    assert [status(Host=host) for host in ("localhost:1", "[::1]:1", "wiki.example", "[")] == [
        200,
        200,
        403,
        403,
    ]
    origins = (daemon.url, "http://site.example", "null", "http://127.0.0.1:1", "https://wiki.example")
    assert [status(Origin=origin) for origin in origins] == [200, 403, 403, 403, 403]
    daemon.configure({"wiki": {"daemon": {"allowHosts": ["Wiki.example"]}}})
    assert status(Host="wiki.example") == status(Origin="https://wiki.example") == 200


@pytest.mark.parametrize(
    ("body", "said"),
    [
        (b"{", "not a JSON object"),
        (b"[]", "not a JSON object"),
        (b"\xff\xfe", "not a JSON object"),
        (b"[" * 100_000, "not a JSON object"),
        (b"{}", "question: Field required"),
        (b'{"question": " "}', "The question is empty."),
        (b'{"question": "%s"}' % (b"x" * 3000), "the limit is 2,000"),
        (b'{"question": "x", "maxHops": 9}', "maxHops"),
        (b'{"question": "x", "agnet": "a"}', "agnet"),
        (b'{"question": "x", "agent": "\\ud800"}', "agent"),
        (b'{"question": "x", "corpus": "\\ud800"}', "corpus"),
        (b'{"question": "x", "dir": "a\\u0000b"}', "is not a folder"),
        (b'{"question": "x", "dir": "~a\\u0000b"}', "is not a folder"),
    ],
    ids=range(13),
)
def test_a_bad_body_gets_a_sentence(daemon, body, said):
    reply = daemon.request("POST", "/api/query", headers={"Content-Type": "application/json"}, content=body)
    assert (reply.status_code, said in reply.json()["error"]) == (400, True), reply.text


def test_a_body_over_the_limit_is_refused_whether_or_not_it_says_its_length(daemon):
    for content in (b" " * 1_000_001, iter([b" " * 600_000] * 2)):
        reply = daemon.request("POST", "/api/query", content=content)
        assert (reply.status_code, "1,000,000 bytes" in reply.json()["error"]) == (413, True)


def test_queries_past_the_limit_get_a_429_and_hanging_up_frees_the_place(daemon, model):
    daemon.configure({"wiki": {"daemon": {"maxConcurrentQueries": 2}}})
    model.queue(hang(), hang())
    with (
        daemon.stream("POST", "/api/query", json={"question": BILLING}),
        closing(HTTPConnection(daemon.url.removeprefix("http://"))) as plain,
    ):
        headers = {**daemon.headers(), "Content-Type": "application/json"}
        plain.request("POST", "/api/query", json.dumps({"question": BILLING}), headers)
        eventually(lambda: len(model.requests) == 2)
        refused = daemon.ask(BILLING)
    assert (refused.status_code, refused.headers["Retry-After"]) == (429, "1")
    eventually(lambda: daemon.status()["activeQueries"] == 0, 30)


def test_hanging_up_shows_as_cancelled_and_not_as_a_crash(daemon, model):
    def given_up():
        model.queue(hang())
        with daemon.stream("POST", "/api/query", json={"question": BILLING, "agent": "gone"}):
            eventually(lambda: not model._queue)
        chosen = {"flow_runs": {"tags": {"all_": ["agent:gone"]}}}
        return {
            run["state"]["message"] for run in daemon.prefect("POST", "/flow_runs/filter", json=chosen).json()
        }

    # On a busy machine, a try may go unrecorded.
    eventually(lambda: "Its caller stopped waiting." in given_up())


def test_the_model_writes_the_answer(daemon, model):
    said = "Harbor Billing creates and sends customer invoices."
    model.script = script(claim(said, "projects/harbor-billing.md:14-14", said))
    answer = daemon.ask(BILLING).json()
    assert (answer["mode"], answer["claims"][0]["text"]) == ("model", said)


def test_an_agent_learns_nothing_of_anothers_pages_notes_or_questions(daemon):
    asked = "What is the Cloudmere price ceiling for the plum-otter contract?"
    hidden = ("4,800", "Price Ceiling", "price-ceiling", "harbor-dumps", "backup_bucket")

    def all_that_support_sees():
        seen = [daemon.get("/api/pages", daemon.support, agent="ops-agent").json()]
        for text in ("What does Cloudmere get paid?", "Which bucket holds the nightly database dumps?"):
            seen.append(daemon.get("/api/search", daemon.support, q=text, agent="ops-agent").json())
            for method in ("summaries", "catalog"):
                answer = daemon.ask(text, daemon.support, agent="ops-agent", method=method).json()
                seen.append({**answer, "id": None, "trace": None, "flowRunId": None})
        for path in (PRIVATE, f"@ops-agent/{PRIVATE}", "note:reference_backup_bucket.md"):
            reply = daemon.get(f"/api/pages/{path}", daemon.support, agent="ops-agent")
            seen.append([reply.status_code, reply.text.replace(path, "")])
        return seen

    with daemon.stream("GET", "/events", daemon.support) as theirs, daemon.stream("GET", "/events") as all:
        assert "4,800" in daemon.ask(asked, daemon.ops).json()["answer"]
        assert "harbor-dumps" in daemon.ask("Which bucket holds the dumps?", daemon.ops).json()["answer"]
        daemon.ask(asked, agent="support-agent")
        daemon.configure({"node": {"name": "Renamed"}})
        seen = all_that_support_sees()
        first = next(server_sent(theirs))[1], next(server_sent(all))[1]
    assert [(event["type"], event["agent"]) for event in first] == [
        ("query.started", "support-agent"),
        ("query.started", "ops-agent"),
    ]
    assert not [word for word in hidden if word in json.dumps(seen)]

    # What support sees is the same whether or not those files exist.
    files = [
        *daemon.root.rglob("cloudmere-price-ceiling.md"),
        *daemon.root.rglob("reference_backup_bucket.md"),
    ]
    kept = {file: file.read_bytes() for file in files}
    try:
        for file in files:
            file.unlink()
        assert all_that_support_sees() == seen
    finally:
        for file, data in kept.items():
            file.write_bytes(data)

    id = daemon.recorded_run(asked, daemon.ops)
    eventually(lambda: daemon.prefect("POST", "/task_runs/count", json=_of_run(id)).json() == 4)
    stored = [path.read_bytes() for path in (daemon.folder / "prefect").glob("*") if path.is_file()]
    told = b"".join([*stored, daemon.log().encode(), json.dumps(first).encode()])
    assert id.encode() in told and b"[http] GET /api/search 200" in told
    assert not [word for word in (*hidden, "plum-otter", "Cloudmere") if word.encode() in told]


def test_no_argument_widens_an_agents_or_a_peers_token(daemon):
    daemon.configure({"mesh": {"peers": [{"url": "http://dock.example", "token": PEER}]}})
    wiki = str(daemon.root / ".agentx" / "wiki")
    for token in (daemon.support, PEER):
        for wider in ({"private": True}, {"dir": wiki}, {"dir": "nowhere"}):
            assert daemon.ask(BILLING, token, **wider).status_code == 403
            for route in ("/api/search", "/api/pages", f"/api/pages/{PRIVATE}"):
                assert daemon.get(route, token, q="x", **wider).status_code == 403
        for route in ("/api/status", "/local/prefect", "/local/fingerprint"):
            assert daemon.get(route, token).status_code == 403
        for route in ("/reload", "/local/query"):
            assert daemon.request("POST", route, token, json={}).status_code == 403
        for path in ("..%2F..%2Foperator.token", "@shared/..%2Fagents/ops-agent/graph/" + PRIVATE, "%00"):
            assert daemon.get(f"/api/pages/{path}", token).status_code == 404


def test_a_peer_reads_public_pages_and_nothing_else(daemon):
    (daemon.root / ".env").write_text(f"MESH_TOKEN={PEER}\n")
    unreadable = daemon.root / ".agentx/wiki/agents/ops-agent/graph/plum-otter.md"
    unreadable.write_bytes(b"---\ntitle: x\n---\n\0\0")
    with FakeGitLab("harbor/billing") as host:
        host.issue(7, "Kept within the team")
        daemon.configure(live(host, enabled=True))
        theirs, ours = (daemon.ask("Is issue #7 open?", token) for token in (PEER, daemon.support))
    unreadable.unlink()
    assert "Kept within the team" in ours.text and theirs.json()["liveAsked"] == 0
    assert "plum-otter" not in theirs.text + ours.text
    listed = [page["path"] for page in daemon.get("/api/pages", PEER, agent="ops-agent").json()]
    assert {
        daemon.get(f"/api/pages/{path}", PEER, agent="ops-agent").json()["access"] for path in listed
    } == {"public"}
    assert daemon.get("/api/pages", PEER, corpus="any").status_code == 403
    assert daemon.get("/events", PEER).status_code == daemon.request("POST", "/mcp", PEER).status_code == 403


def test_a_revoked_token_stops_at_once_and_its_stream_ends(daemon):
    made = json.loads(daemon.run("token", "create", "--agent", "ops-agent", "--name", "ci", "--json").stdout)
    assert f"{made['id']}  ops-agent" in daemon.run("token", "list").stdout
    with daemon.stream("GET", "/events", made["token"]) as reply:
        assert (reply.status_code, daemon.run("token", "revoke", made["id"]).returncode) == (200, 0)
        assert list(server_sent(reply)) == []
    assert daemon.get("/api/pages", made["token"]).status_code == 401


def _of_run(id):
    return {"flow_runs": {"id": {"any_": [id]}}}
