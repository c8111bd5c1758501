"""What a screen works with: the signed-in request, and the ways to reply to it."""

import hmac
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Literal, TypeVar

from fastapi import Depends, Request
from starlette.datastructures import FormData
from starlette.responses import HTMLResponse, RedirectResponse

from agentx_app.console.door import ROOT
from agentx_app.console.paging import PAGE_SIZE, Paged, page_of
from agentx_app.console.rendering import fragment, url
from agentx_app.console.sessions import Notice, Session
from agentx_app.daemon.callers import viewer_of
from agentx_app.daemon.refusals import Refusal
from agentx_app.daemon.state import Daemon, Serving
from agentx_core.daemon.warm import Warm
from agentx_core.errors import AgentxError
from agentx_core.review.deciding import decision_by
from agentx_core.services import Services
from agentx_core.wiki.folder import Wiki, own_wiki
from agentx_core.workspace import Workspace
from agentx_models.daemon import Caller
from agentx_models.pages import Viewer
from agentx_models.review import Decision

__all__ = ["Paged", "Visit", "Visiting", "url", "visit_of", "why_no_wiki"]

T = TypeVar("T")
Tone = Literal["good", "warn", "bad", "info"]

_MAX_NOTICES = 12


@dataclass
class Visit:
    request: Request
    daemon: Daemon
    warm: Warm
    session: Session
    form: FormData

    @property
    def workspace(self) -> Workspace:
        return self.warm.workspace

    @cached_property
    def services(self) -> Services:
        """Raises if the folder has no wiki yet."""
        return self.warm.services()

    @cached_property
    def wiki(self) -> Wiki:
        """The wiki that is learned into. It need not exist yet."""
        return own_wiki(self.workspace)

    @cached_property
    def viewer(self) -> Viewer:
        """The operator, who reads every page."""
        return self.viewer_as(None, private=True)

    def viewer_as(self, agent: str | None, *, private: bool = False) -> Viewer:
        return viewer_of(Caller(kind="operator"), self.workspace, agent, private)

    def decision(
        self, *, reason: str | None = None, force: bool = False, text: str | None = None
    ) -> Decision:
        return decision_by(self.workspace, self.session.by, reason=reason, force=force, text=text)

    def field(self, name: str) -> str:
        """A field of the posted form, with line feeds for the browser's CRLF. Empty if it is missing."""
        value = self.form.get(name)
        return value.replace("\r\n", "\n") if isinstance(value, str) else ""

    def fields(self, name: str) -> list[str]:
        return [value for value in self.form.getlist(name) if isinstance(value, str)]

    def paged(self, items: Sequence[T], size: int = PAGE_SIZE, parameter: str = "page") -> Paged[T]:
        return page_of(items, self.page_number(parameter), size, parameter)

    def fetched(self, total: int, fetch: Callable[[int, int], Sequence[T]]) -> Paged[T]:
        """One page of a list that is too long to load. `fetch` is given a limit and an offset."""
        at = self.paged(range(total))
        return Paged(fetch(at.size, at.first - 1), at.number, at.size, total)

    def page_number(self, parameter: str = "page") -> int:
        asked = self.request.query_params.get(parameter, "")[:9]
        return max(int(asked), 1) if asked.isdecimal() else 1

    def render(self, template: str, status: int = 200, /, **values: Any) -> HTMLResponse:
        return HTMLResponse(self.fragment(template, **values), status)

    def fragment(self, template: str, /, **values: Any) -> str:
        return fragment(self.request, template, **values)

    def flash(self, text: str, tone: Tone = "good") -> None:
        """Say this at the top of the next page."""
        self.session.notices = [*self.session.notices, Notice(text, tone)][-_MAX_NOTICES:]

    def redirect(self, to: str, text: str | None = None, tone: Tone = "good") -> RedirectResponse:
        """To a page of the console, and never out of it."""
        if text:
            self.flash(text, tone)
        return RedirectResponse(to if to.startswith(f"{ROOT}/") else url(), 303)


def why_no_wiki(error: AgentxError) -> str:
    """What `Visit.services` raised, less the flag that a browser cannot give."""
    return f"{error.cause} Run `agentx init` there." if "--dir" in error.next_step else str(error)


async def visit_of(request: Request, daemon: Serving) -> Visit:
    """Every screen is mounted behind this, so none can leave out the CSRF check."""
    session: Session = request.state.session
    form = FormData()
    if request.method not in ("GET", "HEAD"):
        form = await request.form(max_files=0)
        given = str(request.headers.get("x-csrf-token") or form.get("csrf"))
        if not hmac.compare_digest(given.encode(errors="replace"), session.csrf.encode()):
            raise Refusal(
                403, "This form is not from your current sign-in.", "Go back, reload the page and try again."
            )
        request.app.state.waiting.forget()
    return Visit(request, daemon, daemon.settings.warm, session, form)


Visiting = Annotated[Visit, Depends(visit_of)]
