import gzip
import io
import json
import os
import socket
import sys
import time

from agentx_app import hook
from agentx_app.cli import main, piped
from agentx_app.daemon import serving
from agentx_app.daemon.routes import wiki as routes
from agentx_app.mcp import messages
from agentx_core.answer.limits import MAX_QUESTION_CHARS
from agentx_core.context.hook_log import log_path
from agentx_core.search.question import MAX_CONCEPTS, MAX_QUERY_CHARS
from agentx_models.config import Config
from agentx_models.conversations import SentTurn
from tests.limits.inputs import EndlessInput, grow, gzip_bomb, padded
from tests.limits.project import AGENT
from tests.limits.table import trial
from tests.support.children import start_child, status_of

DEFAULTS = Config().wiki
MAX_SENT_STEPS = SentTurn.model_json_schema()["properties"]["steps"]["maxItems"]
PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}


def refused(reply, status, saying):
    assert reply.status_code == status and saying in reply.json()["error"], reply.text[:500]


def start(program, arguments, input, output):
    """As a process of its own, under the same caps, with these as its standard streams."""

    def run():
        os.dup2(input.fileno(), 0)
        os.dup2(output.fileno(), 1)
        sys.argv, sys.stdin, sys.stdout = ["agentx", *arguments], os.fdopen(0), os.fdopen(1, "w")
        try:
            program()
        except SystemExit as ended:
            assert not ended.code

    with input, output:
        return start_child(run)


def connected(http):
    return socket.create_connection(("127.0.0.1", http.base_url.port), timeout=120)


@trial("A question", MAX_QUESTION_CHARS)
def question(project):
    at, http = padded("When do releases go out?", MAX_QUESTION_CHARS), project.http()
    assert "Tuesdays" in project.json("wiki", "query", at)["answer"]
    assert "Tuesdays" in project.tool("agentx_wiki_query", question=at)
    assert "Tuesdays" in http.post("/api/query", json={"question": at}).json()["answer"]
    for past in (at + "?", at * 400):
        saying = f"has {len(past):,} characters, and the limit is {MAX_QUESTION_CHARS:,}. Shorten it"
        project.refuses("wiki", "query", past, saying=saying)
        assert saying in project.tool_refusal("agentx_wiki_query", question=past)
        refused(http.post("/api/query", json={"question": past}), 400, saying)


@trial("A search", MAX_QUERY_CHARS, MAX_CONCEPTS)
def search(project):
    at, past = "Tuesdays".rjust(MAX_QUERY_CHARS, "."), "." * MAX_QUERY_CHARS + "Tuesdays"
    assert project.found(at) == ["releases.md"] and "releases.md" in project.tool("ground", query=at)
    assert "releases.md" not in project.run("wiki", "search", past).out
    assert "releases.md" not in project.tool("ground", query=past + " Tuesdays" * 500_000)

    rare = " ".join(f"qu{a}{b}x" for a in "bcdfghjklm" for b in "bcdfghjklm").split()[:MAX_CONCEPTS]
    project.write("docs/rare.md", " ".join(rare))
    project.write("docs/common.md", "Tuesdays")
    assert "common.md" in project.found(" ".join(["Tuesdays", *rare[1:]]))
    assert project.found(" ".join(["Tuesdays", *rare])) == ["rare.md"]


@trial("A search over HTTP", routes.MAX_QUESTION_CHARS)
def http_search(project):
    at, http = "Tuesdays".rjust(routes.MAX_QUESTION_CHARS, "."), project.http()
    assert http.get("/api/search", params={"q": at}).json()[0]["path"] == "releases.md"
    refused(http.get("/api/search", params={"q": at + "."}), 400, f"at most {len(at)} characters")


@trial("A request's address and headers", serving.MAX_HEAD_BYTES)
def request_head(project):
    opening = "GET /mesh HTTP/1.1\r\nHost: localhost\r\nX-Filler: "
    with project.served() as http:
        with connected(http) as at:
            at.sendall(padded(opening, serving.MAX_HEAD_BYTES - 4, "a").encode())
            time.sleep(0.2)
            at.sendall(b"\r\n\r\n")
            assert at.recv(12) == b"HTTP/1.1 200"
        with connected(http) as past:
            past.sendall(padded(opening, serving.MAX_HEAD_BYTES + 1, "a").encode())
            assert past.recv(12) == b"HTTP/1.1 400"


@trial("A request's body, MCP and the console included", DEFAULTS.daemon.max_body_bytes)
def request_body(project):
    limit = DEFAULTS.daemon.max_body_bytes
    saying = f"over the limit of {limit:,} bytes. Send less, or raise wiki.daemon.maxBodyBytes."
    with project.served() as http:
        http.headers["Accept"] = "application/json, text/event-stream"
        note = {"agentId": AGENT, "type": "project", "name": "quay", "description": "Quay", "body": "Shut."}
        for route, body in (("/api/memory", note), ("/mcp", PING)):
            assert http.post(route, content=padded(body, limit)).is_success
            assert http.post(route, content=iter([padded(body, limit).encode()])).is_success
            refused(http.post(route, content=padded(body, limit + 1)), 413, saying)
            refused(http.post(route, content=iter([padded(body, limit + 1).encode()])), 413, saying)
        # Only spans are unpacked.
        packed = {"content": gzip_bomb(500_000_000), "headers": {"Content-Encoding": "gzip"}}
        refused(http.post("/api/memory", **packed), 400, "not a JSON object")
        with connected(http) as unending:
            head = f"POST /mcp HTTP/1.1\r\nHost: localhost\r\nAuthorization: {http.headers['authorization']}"
            unending.sendall(f"{head}\r\nTransfer-Encoding: chunked\r\n\r\nffffffff\r\n".encode())
            unending.sendall(bytes(2 * limit))
            assert unending.recv(12) == b"HTTP/1.1 413"
        project.configure({"daemon": {"maxBodyBytes": 5 * limit}})
        assert http.post("/mcp", content=padded(PING, 5 * limit)).is_success


@trial("A body for `/api/turns` or `/v1/traces`", DEFAULTS.capture.max_body_bytes, MAX_SENT_STEPS)
def capture_body(project):
    limit, http = DEFAULTS.capture.max_body_bytes, project.http()
    turn, saying = {"user": "Is the quay shut?"}, f"over the limit of {limit:,} bytes"
    assert http.post("/api/turns", content=padded(turn, limit)).is_success
    refused(http.post("/api/turns", content=padded(turn, limit + 1)), 413, saying)
    refused(http.post("/v1/traces", content=padded({}, limit + 1)), 413, saying)

    steps = [{"tool": "ls"}] * MAX_SENT_STEPS
    assert not project.full or http.post("/api/turns", json=turn | {"steps": steps}).is_success
    refused(http.post("/api/turns", json=turn | {"steps": [*steps, steps[0]]}), 400, f"most {len(steps)}")

    http.headers["Content-Encoding"] = "gzip"
    assert http.post("/v1/traces", content=gzip.compress(padded({}, limit).encode(), 1)).is_success
    for past in (gzip.compress(padded({}, limit + 1).encode(), 1), gzip_bomb(4_000_000_000)):
        refused(http.post("/v1/traces", content=past), 413, f"Unpacked, the body is {saying}")


@trial(
    "An MCP message on standard input",
    messages.MAX_MESSAGE_BYTES,
    lowered={messages: {"MAX_MESSAGE_BYTES": 100_000}},
)
def mcp_message(project):
    limit, (ours, theirs) = messages.MAX_MESSAGE_BYTES, socket.socketpair()
    started = start(main, ["mcp"], theirs, theirs)
    with ours.makefile("rwb") as server:

        def reply_to(opening, size, end):
            server.write(opening.encode())
            whole, rest = divmod(size - len(opening + end), 1_000_000)
            server.writelines([b" " * 1_000_000] * whole + [b" " * rest, end.encode(), b"\n"])
            server.flush()
            return json.loads(server.readline())

        first, last = json.dumps(PING)[:-1], '"jsonrpc": "2.0", "id": "last"}'
        assert reply_to(first, limit, "}") == {"jsonrpc": "2.0", "id": 1, "result": {}}
        past = reply_to(first, limit + 1, "}")
        assert (
            past["id"] == 1 and f"over the limit of {limit:,} bytes. Send less." in past["error"]["message"]
        )
        far = reply_to(
            '{"method": "ping", "params": {"id": 7},', 1_100_000_000 if project.full else 3_000_000, last
        )
        assert far == past | {"id": "last"}
        assert "result" in reply_to(first, 100, "}")
    ours.shutdown(socket.SHUT_WR)
    assert status_of(started) == 0


@trial(
    "Text piped to `sql`, `memory add` or `approvals approve`",
    piped.MAX_PIPED_BYTES,
    lowered={piped: {"MAX_PIPED_BYTES": 100_000}},
)
def piped_text(project):
    limit = piped.MAX_PIPED_BYTES
    at = padded("SELECT 6 * 7 AS answer --", limit).encode()
    assert project.json("sql", "-", input=at) == [{"answer": 42}]
    for command in (("sql",), ("memory", "add", "quay"), ("approvals", "approve", "some-id", "--text")):
        for past in (at + b" ", io.BufferedReader(EndlessInput())):
            project.refuses(*command, "-", input=past, saying=f"{limit:,} bytes. Check what is piped in.")


@trial("A hook's event", hook._MAX_INPUT_BYTES, lowered={hook: {"_MAX_INPUT_BYTES": 100_000}})
def hook_event(project):
    def context_for(file):
        said, arguments = project.root / "said", ["--agent", AGENT, "--cwd", str(project.root)]
        assert status_of(start(hook.main, arguments, file.open("rb"), said.open("wb"))) == 0
        return said.read_bytes()

    os.environ["AGENTX_HOOK_DEADLINE_MS"] = "120000"
    limit, event = hook._MAX_INPUT_BYTES, {"hook_event_name": "SessionStart"}
    project.ok("memory", "add", "quay", "The quay is shut.", "--type", "feedback")
    assert b"quay" in context_for(project.write("event", padded(event, limit)))
    file = project.write("event", padded(event, limit + 1))
    assert not context_for(file)
    grow(file)
    assert not context_for(file)
    assert log_path(project.root).read_text().count(f"over the limit of {limit:,} bytes") == 2
    project.ok("connect", "claude-code", "--agent", AGENT, "--project", ".")
    assert f"over the limit of {limit:,} bytes" in project.run("doctor", "--json").out
