"""Templates, the filters that they share, and errors as pages."""

import re
from datetime import UTC, datetime
from functools import cache
from typing import Any
from urllib.parse import quote, urlencode

from jinja2 import Environment
from markupsafe import Markup, escape
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response

from agentx_app.console.diffs import diff_rows, revealed
from agentx_app.console.door import ROOT
from agentx_app.console.sessions import Notice, Session
from agentx_app.daemon.refusals import explain
from agentx_core.errors import AgentxError
from agentx_core.templating import html_templates
from agentx_core.text import count, parse_time, printable

SCREENS = ("ask", "approvals", "wiki", "knowledge", "lessons", "status")

_HEADINGS = {401: "Sign in from your terminal", 403: "That was refused", 404: "Nothing is here"}
_PLAIN = {
    400: "The address or the form is not complete. Go back, reload the page and try again.",
    404: "The console has no such page. Check the address.",
    405: "This address belongs to a button. Go back and use that.",
}
_UNITS = (("day", 86400), ("hour", 3600), ("minute", 60))


def url(path: str = "", /, **query: object) -> str:
    """`url("wiki/page", path=p)`: an address in the console. Empty parameters are left out."""
    given = {name: value for name, value in query.items() if value is not None and value != ""}
    address = f"{ROOT}/{quote(path.lstrip('/'), errors='replace')}"
    return f"{address}?{urlencode(given, doseq=True, errors='replace')}" if given else address


def outside(address: str | None) -> str:
    """An address from someone else's data, if it is safe to link to. Otherwise nothing."""
    return address if address and re.match(r"https?://\S+\Z", address, re.IGNORECASE) else ""


def sentence(text: object) -> Markup:
    """A message, with its `commands` set as code."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(str(text)))))


def opening(text: str) -> str:
    """With a capital, unless it starts with a name such as an address or a setting."""
    return text[0].upper() + text[1:] if re.match(r"[a-z]+[ ,]", text) else text


def ago(stored: str | datetime | None) -> Markup:
    """`3 hours ago` or `in 2 days`, with the exact time as its title."""
    if (time := parse_time(stored.isoformat() if isinstance(stored, datetime) else stored)) is None:
        return escape(stored or "")
    seconds = (datetime.now(UTC) - time).total_seconds()
    span = next((count(int(abs(seconds) // size), unit) for unit, size in _UNITS if abs(seconds) >= size), "")
    said = "just now" if not span else f"{span} ago" if seconds > 0 else f"in {span}"
    is_only_a_day = isinstance(stored, str) and len(stored) <= len("2026-01-31")
    if is_only_a_day or abs(seconds) > 30 * 86400:
        said = f"{time.day} {time:%b %Y}"
    if is_only_a_day:
        return Markup('<time datetime="{}">{}</time>').format(time.date(), said)
    exact = f"{time:%Y-%m-%d %H:%M} UTC"
    return Markup('<time datetime="{}" title="{}">{}</time>').format(time.isoformat(), exact, said)


@cache
def templates() -> Environment:
    environment = html_templates("agentx_app.console")
    environment.finalize = lambda value: "" if value is None else value
    environment.globals.update(url=url, diff_rows=diff_rows, screens=SCREENS)
    environment.filters.update(outside=outside, sentence=sentence, ago=ago, counted=count)
    environment.filters.update(number="{:,}".format, opening=opening, revealed=revealed)
    return environment


def fragment(request: Request, template: str, /, **values: Any) -> str:
    session: Session | None = getattr(request.state, "session", None)
    here = request.scope["path"].removeprefix(ROOT)

    def url_with(**changes: object) -> str:
        given = request.query_params
        return url(here, **{**{name: given.getlist(name) for name in given}, **changes})

    def take_notices() -> list[Notice]:
        if session is None:
            return []
        notices, session.notices = session.notices, []
        return notices

    common = {
        "csrf": session.csrf if session else "",
        "screen": here.strip("/").partition("/")[0],
        "folder": request.app.state.daemon.settings.workspace.root.name if session else "",
        "waiting": request.app.state.waiting.last,
        "url_with": url_with,
        "take_notices": take_notices,
    }
    # A file's name can hold half a character, which no encoding takes.
    return templates().get_template(template).render(common | values).encode(errors="replace").decode()


def error_page(request: Request, error: Exception) -> Response:
    """A script's request, which carries the CSRF header, gets JSON instead."""
    status, message = explain(error)
    message = printable(message if isinstance(error, AgentxError) else _PLAIN.get(status, message))
    if "x-csrf-token" in request.headers:
        return JSONResponse({"error": message}, status)
    heading = _HEADINGS.get(status, "That did not work")
    return HTMLResponse(fragment(request, "error.html", heading=heading, message=message), status)
