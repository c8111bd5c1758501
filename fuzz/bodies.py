"""What schemathesis never sends: lone surrogates, NaN and deep nesting, in one field of a good request."""

import json
from collections.abc import Iterator

from fuzz.mutating import DATES, NUMBERS
from tests.support.daemon import Daemon

AGENT = "ops-agent"
TEXT_OF_A_TURN = ("id", "session", "channel", "chat", "sender", "user", "reply", "summary", "model", "error")
BODIES = {
    "/api/query": {"question": "When is the freeze?", "agent": AGENT, "synthModel": "m", "linked": 1},
    "/api/turns": dict.fromkeys(TEXT_OF_A_TURN, "We release on Tuesdays.")
    | {"agent": AGENT, "at": "2026-10-01T10:00:00Z", "durationMs": 5, "reward": 1, "costUsd": 1},
    "/api/memory": dict.fromkeys(("name", "body", "description", "source"), "Tuesdays")
    | {"agentId": AGENT, "type": "feedback", "checked": "2026-10-01"},
    f"/api/memory/no_friday_releases/restore?agent={AGENT}": {"version": "2026-09-29T14-45-12-300Z"},
}
ODD_TEXTS = ("a\0b", "a\ud83d", "a\udcff", "a\r\nb", "../x", "é" * 190)


def body_faults(daemon: Daemon) -> Iterator[str]:
    requests = [(path, json.dumps(body)) for path, good in BODIES.items() for body in _changed(good)]
    for odd in (*map(json.dumps, (*ODD_TEXTS, *NUMBERS)), *("[" * n + "]" * n for n in (300, 900, 5000))):
        for key in ("tool", "input", "output", "error", "durationMs"):
            step = json.dumps({"tool": "sql", key: "ODD"}).replace('"ODD"', odd)
            requests.append(("/api/turns", f'{{"agent": "{AGENT}", "user": "Go.", "steps": [{step}]}}'))
    for path, body in requests:
        reply = daemon.request("POST", path, headers={"Content-Type": "application/json"}, content=body)
        if reply.status_code >= 500:
            yield f"POST {path} with {body[:600]}: {reply.text}"
    print(f"bodies: {len(requests)} requests")


def _changed(good: dict) -> Iterator[dict]:
    yield good | {"\ud83d": 1}
    for key, value in good.items():
        odd = NUMBERS if isinstance(value, int) else DATES if value.startswith("2026") else ODD_TEXTS
        yield from (good | {key: each} for each in odd)
