"""JSON from programs. A depth that the parser takes must not break the code that walks it later."""

import json

from tests.limits.inputs import nested
from tests.limits.table import trial
from tests.limits.trials.replies import ISSUE, READY, doctor_on, sync_report, use_model, with_a_wiki
from tests.support.asking import live
from tests.support.capturing import chat, line, use
from tests.support.fake_github import FakeGitHub
from tests.support.fake_peer import FakePeer
from tests.support.model_server import PROVIDERS, ModelServer

DEEP = "the deep value"
SAFE, FAR = 100, 100_000


def holding(value, depth):
    return json.dumps(value).replace(f'"{DEEP}"', nested(depth)).encode()


def depths(project):
    return (SAFE, 250, 480, 700, 900, 950, 980, FAR) if project.full else (SAFE, 900, FAR)


def judged(depth, is_taken, said, saying):
    """Between the two, either outcome will do, as long as it is told in a sentence."""
    assert is_taken or saying in said, (depth, said[:500])
    assert depth not in (SAFE, FAR) or is_taken == (depth == SAFE), (depth, said[:500])


@trial("Nesting in a transcript or a request")
def sent(project):
    attribute = {"key": "gen_ai.input.messages", "value": {"arrayValue": {"values": DEEP}}}
    span = {"traceId": "1" * 32, "spanId": "2" * 16, "attributes": [attribute]}
    call = {"name": "ground", "arguments": {"query": "quay", "deep": DEEP}}
    bodies = {
        "/api/turns": {"user": "Is the quay shut?", "steps": [{"tool": "ls", "input": DEEP}]},
        "/v1/traces": {"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]},
        "/mcp": {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call},
    }
    with project.http() as http:
        http.headers["Accept"] = "application/json, text/event-stream"
        for depth in depths(project):
            for route, body in bodies.items():
                reply = http.post(route, content=holding(body, depth))
                assert reply.status_code in (200, 400), (route, depth, reply.text[:500])
                judged(depth, reply.is_success, reply.text, "error")

            turn = line(1, "user", "List them.", f"s{depth}"), line(2, "assistant", use("a", deep=DEEP))
            project.write(f"{depth}.jsonl", b"".join(holding(each, depth) + b"\n" for each in turn))
            ran = project.run("ingest", f"{depth}.jsonl")
            judged(depth, "JSON" not in ran.err, ran.err, "1 line of invalid JSON")
            project.write(f"{depth}.json", holding({"messages": chat("Shut?", "Yes."), "deep": DEEP}, depth))
            ran = project.run("ingest", f"{depth}.json")
            judged(depth, ran.status == 0, ran.out + ran.err, "Flatten it.")


@trial("Nesting in a reply")
def replied(project):
    with_a_wiki(project)
    with ModelServer() as model, FakeGitHub("acme/quay") as host, FakePeer() as peer:
        for depth in depths(project):
            for provider in PROVIDERS:
                use_model(project, provider, model.url)
                said = doctor_on(project, model, holding(READY | {"deep": DEEP}, depth))
                judged(depth, "answered at" in said, said, "is not that of")

            project.configure(**live(host))
            host.recover()
            host.fail("issues/1", 200, holding(ISSUE | {"deep": DEEP}, depth))
            answer = project.json("wiki", "query", "Is acme/quay#1 open?")
            judged(depth, bool(answer["live"]), json.dumps(answer["liveFailed"]), "reply")

            said = sync_report(project, peer, "/wiki/entries", holding({"entries": [], "deep": DEEP}, depth))
            judged(depth, "Its reply" not in said, said, "is not what that route should send")
