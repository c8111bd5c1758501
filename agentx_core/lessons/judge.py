"""Asking a model which candidates deserve a lesson, and checking by code what it sends back."""

import json
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from pydantic import BaseModel

from agentx_core.inference.text_ranking import extract_keywords
from agentx_core.lessons.candidates import Candidate, Draft, path_for
from agentx_core.lessons.drafting import public_page
from agentx_core.lessons.history import History
from agentx_core.lessons.personal import ids_in, without_contacts, without_ids
from agentx_core.lessons.shelf import body_of
from agentx_core.llm.model import Model
from agentx_core.llm.prompts import load_prompt
from agentx_core.secrets import HOLDS_SECRET, contains_secret, mask
from agentx_core.text import one_line
from agentx_core.wiki.folder import Wiki
from agentx_models.pages import Page
from agentx_models.proposals import Article

_CANDIDATE_CHARS = 4000
_LESSON_CHARS = 8000
_NEAREST = 2
_WAITING = 100
_TAGS = 8


class JudgedLesson(BaseModel):
    path: str
    title: str
    content: str
    tags: list[str]
    stamps: list[str]


class Skip(BaseModel):
    stamp: str
    reason: str


class Judgement(BaseModel):
    lessons: list[JudgedLesson]
    skipped: list[Skip]


class Verdicts(NamedTuple):
    """A candidate that is in neither list has not been judged."""

    drafts: list[Draft]
    skips: list[tuple[Candidate, str]]
    problems: list[str]


def shown(candidate: Candidate) -> dict[str, object]:
    source = candidate.source
    seen: dict[str, object] = {
        "stamp": mask(source.stamp),
        "agent": candidate.agent,
        "title": candidate.title,
    }
    if candidate.is_note:
        return seen | {
            "kind": "note",
            "updated": source.updated_at,
            "text": candidate.text[:_CANDIDATE_CHARS],
        }
    return seen | {"kind": source.kind, "draft": candidate.text, "examples": without_contacts(source.excerpt)}


def related_lessons(wiki: Wiki, history: History, batch: Sequence[Candidate]) -> dict[str, Page]:
    """The public lessons that the batch may belong in. One too long to show whole cannot be rewritten."""
    public = [
        (each, set(each.terms.split())) for each in history.lessons.values() if each.readers == ["public"]
    ]
    found = []
    for candidate in batch:
        terms = set(extract_keywords(f"{candidate.title} {candidate.text}"))
        near = sorted(((len(terms & held), each) for each, held in public), key=lambda pair: -pair[0])
        found += [history.lesson_from([candidate]), history.lesson_titled(candidate.title)]
        found += [each for shared, each in near[:_NEAREST] if shared >= 2]
    pages = (public_page(wiki, lesson) for lesson in {each.path: each for each in found if each}.values())
    return {page.path: page for page in pages if page and len(body_of(page)) <= _LESSON_CHARS}


async def judge(
    model: Model, name: str, history: History, batch: Sequence[Candidate], lessons: dict[str, Page]
) -> Verdicts:
    material = {
        "candidates": [shown(candidate) for candidate in batch],
        "lessons": [{"path": p.path, "title": p.title, "text": body_of(p)} for p in lessons.values()],
        "waiting": [proposal.article.title for proposal in history.pending.values()][-_WAITING:],
    }
    reply = await model.ask(
        Judgement,
        model=name,
        system=load_prompt(__file__, "judge"),
        user=json.dumps(material, ensure_ascii=False),
        purpose="promote",
        max_tokens=min(2048 + 700 * len(batch), 16_000),
    )
    return _checked(reply, history, {mask(candidate.stamp): candidate for candidate in batch}, lessons)


def _checked(
    reply: Judgement, history: History, offered: dict[str, Candidate], lessons: dict[str, Page]
) -> Verdicts:
    drafts, problems = [], []
    uses = Counter(stamp for lesson in reply.lessons for stamp in set(lesson.stamps))
    for lesson in reply.lessons:
        cited = tuple(offered[stamp] for stamp in dict.fromkeys(lesson.stamps) if stamp in offered)
        twin = (
            None if lesson.path else history.lesson_from(cited) or history.lesson_titled(lesson.title.strip())
        )
        path = twin.path if twin else lesson.path
        if not cited or len(cited) < len(set(lesson.stamps)):
            problem = "it does not rest on the stamps that were offered"
        elif any(uses[stamp] > 1 for stamp in lesson.stamps):
            problem = "another lesson uses the same stamp"
        elif path and path not in lessons:
            problem = "it is for a page that was not offered"
        elif not one_line(lesson.title) or not lesson.content.strip():
            problem = "it has no title or no text"
        elif contains_secret("\n".join((lesson.title, lesson.content, *lesson.tags))):
            problem = f"it {HOLDS_SECRET}"
        else:
            base = history.lessons[path].file_stamp if path else None
            drafts.append(Draft(_article(lesson, cited, lessons.get(path)), cited, cited, base))
            continue
        problems.append(f'The judge\'s lesson "{one_line(mask(lesson.title), 60)}" is dropped: {problem}.')
    reasons = {skip.stamp: skip.reason for skip in reply.skipped if skip.stamp not in uses}
    skips = [
        (each, one_line(mask(reasons[stamp]), 200)) for stamp, each in offered.items() if stamp in reasons
    ]
    if silent := len(offered.keys() - uses.keys() - reasons.keys()):
        problems.append(f"The judge said nothing of {silent} of its {len(offered)} candidates.")
    return Verdicts(drafts, skips, problems)


def _article(lesson: JudgedLesson, cited: Sequence[Candidate], page: Page | None) -> Article:
    traced = {id for each in cited if not each.is_note for id in ids_in(each.source.excerpt)}
    private = traced - ids_in(" ".join([*(each.text for each in cited), body_of(page) if page else ""]))

    def public(text: str) -> str:
        return without_ids(without_contacts(text), private)

    title = page.title if page else one_line(public(lesson.title), 120)
    tags = (*(page.tags if page else ()), *(one_line(public(tag), 40) for tag in lesson.tags[:_TAGS]))
    return Article(
        path=page.path if page else path_for(title),
        title=title,
        type=page.type if page else "pattern",
        tags=tuple(dict.fromkeys(filter(None, tags))),
        content=public(lesson.content).strip(),
        promoted_from=tuple(candidate.stamp for candidate in cited),
    )
