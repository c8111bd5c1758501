"""Odd values in each field of the console's forms and addresses, one field at a time."""

import re
from collections.abc import Iterator
from html.parser import HTMLParser
from urllib.parse import parse_qsl, urlencode, urljoin, urlsplit

import httpx

from tests.support.console import HOSTILE, assert_inert
from tests.support.daemon import Daemon

ODD = (
    "",
    "a\0b",
    b"a\xed\xa0\x80\xff",
    "a\r\nb",
    "../x",
    "-1",
    "²",
    "9" * 30,
    "é" * 2000,
    "0001-01-01",
    HOSTILE,
)

Form = tuple[str, str, dict[str, str]]

PAGE = {"path": "projects/harbor-billing.md", "agent": "ops-agent"}
# Where the crawl starts, and what it would not reach in the sample folder.
UNLINKED: tuple[Form, ...] = (
    ("GET", "/console/ask", {"answer": "", "q": "", "agent": ""}),
    ("GET", "/console/wiki/page", PAGE | {"lines": "1-2", "view": ""}),
    ("GET", "/console/wiki/fact", {"id": "f-953f02a928"}),
    ("GET", "/console/knowledge", {"around": "", "size": "9", "select": ""}),
    ("GET", "/console/knowledge/entity", {"name": "app:ledger", "page": "1"}),
    ("GET", "/console/knowledge/panel", {"name": "app:ledger"}),
    ("GET", "/console/lessons/tasks", {"page": "1", "since": "all", "agent": "", "status": ""}),
    ("GET", "/console/lessons/task", {"id": ""}),
    ("POST", "/console/ask/fix", {"answer": "", "stale": ""}),
    ("POST", "/console/status/resume", {"job": "absorb"}),
    ("POST", "/console/wiki/restore", PAGE | {"version": "1"}),
)


class _Forms(HTMLParser):
    """A link counts as a form too."""

    def __init__(self, path: str, html: str) -> None:
        super().__init__()
        self.path, self.found, self._fields = path, list[Form](), dict[str, str]()
        self.feed(html)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        if tag in ("a", "form"):
            to = urlsplit(urljoin(self.path, given.get("href") or given.get("action", "")))
            fields = dict(parse_qsl(to.query))
            self._fields = fields if tag == "form" else self._fields
            if not to.netloc and to.path.startswith("/console/") and "sign-" not in to.path:
                self.found.append((given.get("method", "get").upper(), to.path, fields))
        elif tag in ("input", "textarea", "select", "button") and given.get("name"):
            self._fields.setdefault(given["name"], given.get("value", ""))


def console_faults(daemon: Daemon) -> Iterator[str]:
    with httpx.Client(base_url=daemon.url, trust_env=False, timeout=120) as client:
        link = urlsplit(daemon.request("POST", "/local/console").json())
        client.get(f"{link.path}?{link.query}")
        daemon.run("knowledge", "add", "The ledger closes at midnight.", "--about", "app:ledger")
        daemon.request("POST", "/api/turns", json={"agent": "ops-agent", "session": "s", "user": "Hello"})
        csrf = re.search(r'name="csrf" content="(.+?)"', client.get("/console/ask").text)[1]
        tried = set()
        for method, path, fields in _crawl(client):
            for name in fields.keys() - {"csrf"}:
                if (method, path, name) not in tried:
                    tried.add((method, path, name))
                    for odd in ODD:
                        sent = fields | {name: odd} | ({"csrf": csrf} if method == "POST" else {})
                        if fault := _fault(_send(client, method, path, sent)):
                            yield f"{method} {path} with {name}={odd[:20]!a}: {fault}"
        routes = {each[:2] for each in tried}
        print(f"console: {len(tried) * len(ODD)} requests, to {len(tried)} fields of {len(routes)} routes")


def _crawl(client: httpx.Client) -> list[Form]:
    forms = list(UNLINKED)
    seen = set()
    for method, path, fields in forms:
        if method == "GET":
            for form in _Forms(path, _send(client, method, path, fields).text).found:
                if (shape := (*form[:2], *sorted(form[2]))) not in seen:
                    seen.add(shape)
                    forms.append(form)
    return sorted(forms, key=lambda form: form[0])  # Reading first, since a post may use up its item.


def _send(client: httpx.Client, method: str, path: str, fields: dict) -> httpx.Response:
    if method == "GET":
        return client.get(f"{path}?{urlencode(fields)}")
    headers = {"Content-Type": "application/x-www-form-urlencoded"}
    return client.post(path, content=urlencode(fields), headers=headers)


def _fault(reply: httpx.Response) -> str | None:
    if reply.status_code >= 500:
        said = re.sub(r"<[^>]*>", " ", reply.text.partition("<main")[2].partition(">")[2])
        return f"{reply.status_code} {' '.join(said.split())[:200]}"
    if not reply.headers.get("location", "/console/").startswith("/console/"):
        return "it leads out of the console"
    try:
        assert_inert(reply)
    except AssertionError as error:
        return f"it is not inert: {error}"
    return None
