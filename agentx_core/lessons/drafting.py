"""Drafts made without a model: notes as they are, and failures and procedures from their evidence."""

from collections.abc import Sequence

from agentx_core.lessons.candidates import Candidate, Draft, path_for
from agentx_core.lessons.history import History
from agentx_core.lessons.personal import without_contacts
from agentx_core.lessons.remedies import FIX, NO_FIX
from agentx_core.lessons.shelf import WHEN, Shelved, body_of
from agentx_core.lessons.stamping import split_stamp
from agentx_core.wiki.folder import Wiki
from agentx_core.wiki.stores import key_of
from agentx_models.pages import SHARED_STORE, Page, Viewer
from agentx_models.proposals import Article


def public_page(wiki: Wiki, lesson: Shelved) -> Page | None:
    return wiki.open(key_of(SHARED_STORE, lesson.path), Viewer())


def plain_draft(
    wiki: Wiki, history: History, group: Sequence[Candidate], due: Sequence[Candidate]
) -> Draft | None:
    """None when a lesson says all of it already."""
    best = max(group, key=lambda each: (FIX in each.text, each.source.occurrences or 0))
    text = _joined([each.text for each in group]) if best.is_note else best.text
    stamps = tuple(each.stamp for each in group)
    lesson = history.lesson_from(group) or (history.lesson_titled(best.title) if best.is_note else None)
    if lesson is None or (page := public_page(wiki, lesson)) is None:
        article = Article(
            path=path_for(best.title), title=best.title, type="pattern", tags=best.tags, content=text
        )
        return Draft(article.model_copy(update={"promoted_from": stamps}), tuple(group), tuple(due))
    body = body_of(page)
    text = (
        _joined([_without_outdated(body, history, due, text), text])
        if best.is_note
        else _with_fix(body, text)
    )
    if text.split() == body.split():
        return None
    article = Article(
        path=page.path, title=page.title, type=page.type, tags=page.tags, content=text, promoted_from=stamps
    )
    return Draft(article, tuple(group), tuple(due), lesson.file_stamp)


def _joined(texts: Sequence[str]) -> str:
    """The texts one after the other, without the paragraphs that an earlier text has."""
    kept: list[str] = []
    for text in texts:
        earlier = set(map(_bare, kept))
        kept += [each for each in text.split("\n\n") if _bare(each) not in earlier]
    return "\n\n".join(kept).strip()


def _without_outdated(body: str, history: History, changed: Sequence[Candidate], now: str) -> str:
    """The lesson without what earlier versions of these notes said. What a person wrote in it stays."""
    subjects = {subject for note in changed for subject in note.subjects}
    outdated = {
        _bare(without_contacts(paragraph))
        for proposal in history.proposals
        for source in proposal.evidence.sources
        if split_stamp(source.stamp)[0] in subjects
        for paragraph in (source.description, *source.excerpt.split("\n\n"))
    } - set(map(_bare, now.split("\n\n")))
    return "\n\n".join(each for each in body.split("\n\n") if _bare(each) not in outdated)


def _with_fix(body: str, text: str) -> str:
    """A lesson that knew no way past its failure gets the one that has been found since."""
    fix = "\n\n".join(each for each in text.split("\n\n")[1:] if not each.startswith(WHEN))
    if not fix.startswith(FIX):
        return body
    return "\n\n".join(fix if each.startswith(NO_FIX) else each for each in body.split("\n\n"))


def _bare(paragraph: str) -> str:
    return " ".join(paragraph.casefold().split()).rstrip(".")
