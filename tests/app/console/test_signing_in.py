"""Who gets into the console, and what every reply carries."""

import re
import shutil
import time
from functools import cache
from types import SimpleNamespace

import pytest
from fastapi import FastAPI

from agentx_app.console import approvals, ask, knowledge, lessons, sessions, status, wiki
from agentx_core.workspace import open_workspace
from tests.support.browser import find_chromium
from tests.support.console import HOSTILE, ConsoleClient, assert_inert, light_app, sign_in_path, text_of

HOME = "/console/approvals"


@pytest.fixture
def client(console, make_workspace):
    return console(make_workspace({"a.md": "# A"}, env={"MESH_TOKEN": "token-of-the-peers"}))


def tokens_of(client):
    return client.app.state.daemon.tokens


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


@cache
def routes(method):
    app = FastAPI()
    for screen in (ask, approvals, wiki, knowledge, lessons, status):
        app.include_router(screen.router, prefix="/console")
    return [re.sub(r"{.*?}", "x", path) for path, its in app.openapi()["paths"].items() if method in its]


def test_a_link_works_once_and_gives_a_cookie_that_scripts_and_other_paths_do_not_get(client):
    client.cookies.clear()
    operator = tokens_of(client).operator()
    link = client.post("/local/console", headers=bearer(operator)).json()
    cookie = client.get(link, follow_redirects=False).headers["set-cookie"]
    assert {"HttpOnly", "SameSite=lax", "Path=/console"} <= set(cookie.split("; "))
    assert operator not in link + cookie and link.partition("=")[2] not in cookie
    assert client.get(HOME).status_code == 200
    assert client.get(link, follow_redirects=False).status_code == 303, "Who is signed in just goes on."
    client.cookies.clear()
    again = client.get(link)
    assert again.status_code == 401 and "agentx console" in text_of(again) and not client.cookies
    proxied = {"X-Forwarded-Proto": "https"}
    reply = client.get(sign_in_path(client.app), headers=proxied, follow_redirects=False)
    assert "Secure" in reply.headers["set-cookie"]


def test_a_code_and_an_unused_session_expire(client, monkeypatch):
    def after(seconds):
        monkeypatch.setattr(sessions, "time", SimpleNamespace(time=lambda: time.time() + seconds))

    code = client.app.state.sessions.new_code()
    after(sessions.CODE_SECONDS + 1)
    assert client.app.state.sessions.sign_in(code) is None
    assert client.get(HOME).status_code == 200
    after(sessions.CODE_SECONDS + sessions.IDLE_SECONDS + 2)
    assert client.get(HOME).status_code == 401


def test_signing_out_and_revoking_the_operators_token_end_the_session(client):
    cookie = {"Cookie": "; ".join(f"{name}={value}" for name, value in client.cookies.items())}
    assert "Signed out" in text_of(client.submit("/console/sign-out")) and not client.cookies
    assert client.get(HOME, headers=cookie).status_code == 401
    assert client.sign_in().get(HOME).status_code == 200
    link = sign_in_path(client.app)
    tokens_of(client).renew_operator()
    assert (client.get(HOME).status_code, client.get(link).status_code) == (401, 401)


def test_the_cookie_opens_no_api_and_no_token_opens_the_console(client):
    [(name, value)] = client.cookies.items()
    for sent in ({"Cookie": f"{name}={value}"}, bearer(value)):
        for path in ("/api/status", "/api/pages", "/mcp", "/consoles"):
            assert client.get(path, headers=sent).status_code == 401
        assert client.post("/local/console", headers=sent).status_code == 401
    client.cookies.clear()
    others = (tokens_of(client).create("ops-agent")[1], "token-of-the-peers")
    for token in (*others, tokens_of(client).operator()):
        sent = {**bearer(token), "Cookie": f"{name}={token}"}
        assert client.get(HOME, headers=sent).status_code == 401
        assert client.submit(f"{HOME}/decide").status_code == 401
        assert client.post(f"{HOME}/decide", headers=sent).status_code == 401
        assert client.get("/console/sign-in", params={"code": token}).status_code == 401
    assert [client.post("/local/console", headers=bearer(each)).status_code for each in others] == [403, 403]


def test_every_screen_needs_the_sign_in_and_every_change_the_csrf_token(client):
    changes, earlier = [*routes("post"), "/console/sign-out"], client.csrf
    assert f"{HOME}/decide" in changes and HOME in routes("get")
    client.sign_in()
    for path in changes:
        assert client.post(path).status_code == 403, path
        assert client.post(path, data={"csrf": earlier}).status_code == 403, path
    assert client.post(changes[0], data={"csrf": "é"}).status_code == 403
    assert "sign-in" in client.post(changes[0], headers={"X-CSRF-Token": "no"}).json()["error"]
    elsewhere = {"Origin": "http://127.0.0.1:1"}
    assert client.post("/console/sign-out", data={"csrf": client.csrf}, headers=elsewhere).status_code == 403
    client.cookies.clear()
    assert {client.submit(path).status_code for path in changes} == {401}
    assert {client.get(path).status_code for path in routes("get")} == {401}


def test_every_reply_has_the_policy_and_errors_are_pages(client, monkeypatch):
    def broken(*arguments):
        raise RuntimeError("inner detail")

    monkeypatch.setattr(status.local, "jobs", broken)
    style = client.get("/console/static/console.css")
    pages = [
        (200, client.get(HOME)),
        (400, client.get(HOME, params={"kind": HOSTILE})),
        (400, client.get(f"{HOME}/item")),
        (403, client.get(HOME, headers={"Host": "other.invalid"})),
        (404, client.get(f"/console/{HOSTILE}")),
        (404, client.get("/console/static/%2e%2e/visit.py")),
        (404, client.get("/console/static/a%00")),
        (405, client.get(f"{HOME}/decide")),
        (413, client.post(f"{HOME}/decide", content=b"x" * 20_000_000)),
        (500, client.get("/console/status")),
    ]
    client.cookies.clear()
    pages.append((401, client.get(HOME)))
    assert [reply.status_code for _, reply in pages] == [expected for expected, _ in pages]
    for _, reply in pages:
        assert "<h1>" in reply.text and "inner detail" not in reply.text
        assert reply.headers["cache-control"] == "no-store"
        assert_inert(reply)
    for reply in (style, *(reply for _, reply in pages)):
        policy = reply.headers["content-security-policy"]
        assert (
            "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy
        )
        assert reply.headers["x-content-type-options"] == "nosniff"
    assert "project" not in pages[-1][1].text and client.get(style.url).status_code == 200


def test_two_daemons_on_one_host_keep_their_own_sign_ins(client, agentx_folder):
    with ConsoleClient(light_app(open_workspace(agentx_folder))) as other:
        other.cookies.update(client.cookies)
        assert other.get(HOME).status_code == 401
        client.cookies.update(other.sign_in().cookies)
        assert other.get(HOME).status_code == client.get(HOME).status_code == 200


def test_the_command_says_how_to_start_the_daemon_and_refuses_agents(cli, make_workspace):
    root = make_workspace().root
    result = cli("console", cwd=root)
    assert result.returncode == 1 and "agentx daemon start --detach" in result.stderr
    result = cli("console", "--print", cwd=root, env={"AGENTX_AGENT_ID": "ops-agent"})
    assert (result.returncode, result.stdout) == (2, "") and "is for people" in result.stderr


def test_a_missing_chromium_skips_unless_it_is_required(monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda name: None)
    monkeypatch.delenv("REQUIRE_CHROMIUM", raising=False)
    with pytest.raises(pytest.skip.Exception, match="not on PATH"):
        find_chromium()
    monkeypatch.setenv("REQUIRE_CHROMIUM", "1")
    with pytest.raises(pytest.fail.Exception):
        find_chromium()
