"""Adding, editing, retiring and pinning a fact."""

from fastapi import APIRouter
from starlette.responses import Response

from agentx_app.console.visit import Visit, Visiting, url
from agentx_core.errors import AgentxError
from agentx_core.knowledge.adding import add_fact
from agentx_core.knowledge.curating import edit_fact, retire_fact
from agentx_core.knowledge.entities import listed_in
from agentx_core.knowledge.pins import pin_fact, unpin_fact
from agentx_core.knowledge.store import Knowledge
from agentx_core.knowledge.wording import likeness
from agentx_models.knowledge import KINDS, EntityFact, FactOutcome

router = APIRouter()


@router.get("/add")
def add_form(visit: Visiting, about: str = "") -> Response:
    return _form(visit, None, "", about, "note")


@router.get("/edit")
def edit_form(visit: Visiting, id: str = "") -> Response:
    fact = Knowledge(visit.workspace).find(id)
    return _form(visit, fact, fact.text, "\n".join(fact.about), fact.kind)


@router.post("/save")
def save(visit: Visiting) -> Response:
    """With an id it is an edit. A refusal gives the form back as it was typed."""
    id, text, about, kind = map(visit.field, ("id", "text", "about", "kind"))
    old = None
    try:
        if id:
            old = Knowledge(visit.workspace).find(id)
            outcome = _edited(visit, old, text, about, kind)
        else:
            outcome = add_fact(visit.workspace, text, _entities(about), kind, visit.decision())
    except AgentxError as error:
        return _form(visit, old, text, about, kind, str(error))
    visit.flash(outcome.message)
    if like := likeness(outcome):
        visit.flash(like, "warn")
    return visit.redirect(url("knowledge/entity", name=outcome.fact.about[0]))


@router.post("/retire")
def retire(visit: Visiting) -> Response:
    outcome = retire_fact(visit.workspace, visit.field("id"), visit.decision(reason=visit.field("reason")))
    return visit.redirect(url("knowledge/facts"), outcome.message)


@router.post("/pin")
def pin(visit: Visiting) -> Response:
    back, change = visit.field("back") or url("knowledge"), unpin_fact if visit.field("undo") else pin_fact
    try:
        return visit.redirect(back, change(visit.workspace, visit.field("id")).message)
    except AgentxError as error:
        return visit.redirect(back, str(error), "bad")


def _edited(visit: Visit, old: EntityFact, text: str, about: str, kind: str) -> FactOutcome:
    """What the form left alone is not passed on, so a link still goes with the mention that made it."""
    entities = _entities(about, old.about)
    return edit_fact(
        visit.workspace,
        old.id,
        visit.decision(),
        text=text,
        about=None if set(entities) == set(old.about) else entities,
        kind=None if kind == old.kind else kind,
    )


def _entities(written: str, whole: tuple[str, ...] = ()) -> list[str]:
    lines = filter(None, map(str.strip, written.split("\n")))
    return [each for line in lines for each in ([line] if line in whole else listed_in(line))]


def _form(
    visit: Visit, fact: EntityFact | None, text: str, about: str, kind: str, error: str = ""
) -> Response:
    kinds = dict.fromkeys((*KINDS, *([fact.kind] if fact else ())))
    values = {"fact": fact, "text": text, "about": about, "kind": kind, "kinds": kinds, "error": error}
    return visit.render("knowledge/form.html", 400 if error else 200, **values)
