"""The approved lessons, kept in one cache file so that a prompt opens none of their pages."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from agentx_core.errors import AgentxError
from agentx_core.files import write_atomic
from agentx_core.lessons.stamping import failure_key
from agentx_core.secrets import RULES_VERSION
from agentx_core.wiki.access import readers_of
from agentx_core.wiki.folder import UnreadablePage, Wiki
from agentx_core.wiki.header import read_header
from agentx_models.pages import SHARED_STORE, Page, PageFile

LESSON_OWNER = "memory-promoter"
WHEN = "Applies to:"
"""Opens the line on which a lesson names the tasks that it is for."""

_VERSION = [2, RULES_VERSION]
_TEXT_CHARS = 2000
_STAMP = re.compile(r"(?:memory|failure|review|procedure):.*@")


class Shelved(NamedTuple):
    """A page of the shared store. Terms are stems with spaces between."""

    path: str
    file_stamp: str
    readers: list[str]
    """Empty for a page that is no lesson, or cannot be read."""
    title: str = ""
    text: str = ""
    language: str = "en"
    embedding_text: str = ""
    head_terms: str = ""
    """Of the title, the tags and the line on what it applies to."""
    terms: str = ""
    stamps: list[str] = []  # noqa: RUF012
    failures: list[str] = []  # noqa: RUF012
    """`tool|class` of each failure that it was made from."""
    scope: str = ""
    """Its tags and `Applies to:` lines."""
    is_scope_edited: bool = False
    """Whether `scope` differs from what was proposed. If so, it decides instead of the trigger."""


def shelved_lessons(wiki: Wiki) -> list[Shelved]:
    """The lessons as they are now. Only pages that changed since the last call are opened."""
    files = wiki.files([SHARED_STORE])
    if not files:
        return []
    known = _cached(wiki)
    changed = [file for file in files if file.path not in known or known[file.path].file_stamp != file.stamp]
    if changed or len(known) != len(files):
        known |= {each.path: each for each in _with_failures(wiki, [_read(wiki, file) for file in changed])}
        known = {file.path: known[file.path] for file in files}
        with suppress(AgentxError, OSError):
            write_atomic(wiki.cache_dir / "lessons.json", json.dumps([_VERSION, [*known.values()]]).encode())
    return [lesson for lesson in known.values() if lesson.readers]


def body_of(page: Page) -> str:
    return page.text(page.body_start, len(page.lines)).strip()


def _cached(wiki: Wiki) -> dict[str, Shelved]:
    try:
        version, rows = json.loads((wiki.cache_dir / "lessons.json").read_bytes())
        return {row[0]: Shelved._make(row) for row in rows} if version == _VERSION else {}
    except (AgentxError, OSError, ValueError, TypeError, LookupError, RecursionError):
        return {}


def _read(wiki: Wiki, file: PageFile) -> Shelved:
    from agentx_core.inference.text_ranking import build_document
    from agentx_core.search.analysis import stemming_language

    try:
        page = wiki.load(file)
    except UnreadablePage:
        return Shelved(file.path, file.stamp, [])
    stamps = list(filter(_STAMP.match, read_header(page.lines, "agentx").items("sources")))
    if not stamps and page.owner != LESSON_OWNER:
        return Shelved(file.path, file.stamp, [])
    body = body_of(page)
    language = stemming_language(f"{page.title} {body}")
    text = body if len(body) <= _TEXT_CHARS else body[:_TEXT_CHARS].rsplit(None, 1)[0] + " …"
    scope = _format_scope(page.tags, body)
    document = build_document(" ".join([page.title, *page.aliases, scope]), text, language)
    # Each distinct term once, since the cache is parsed on every prompt.
    head_terms, terms = (" ".join(dict.fromkeys(t.split())) for t in (document.head_terms, document.terms))
    return Shelved(
        path=file.path,
        file_stamp=file.stamp,
        readers=list(readers_of(page)),
        title=page.title,
        text=text,
        language=language,
        embedding_text=document.embedding_text,
        head_terms=head_terms,
        terms=terms,
        stamps=stamps,
        scope=scope,
    )


def _format_scope(tags: Sequence[str], body: str) -> str:
    lines = [line.removeprefix(WHEN) for line in body.split("\n") if line.startswith(WHEN)]
    return " ".join(" ".join([*sorted(tags), *lines]).split())


def _is_scope_edited(words: set[str], proposed: Sequence[set[str]]) -> bool:
    """Approving an update merges its tags into the page's, so a union of proposed scopes is not an edit."""
    return bool(proposed) and not any(scope <= words <= scope.union(*proposed) for scope in proposed)


def _with_failures(wiki: Wiki, lessons: list[Shelved]) -> list[Shelved]:
    """A stamp is a hash. The tool and the error behind it are in the evidence of its proposal."""
    if not any(stamp.startswith("failure:") for lesson in lessons for stamp in lesson.stamps):
        return lessons
    from agentx_core.proposals.store import read_proposals

    proposals = read_proposals(wiki)
    proposed_scopes: dict[str, list[set[str]]] = {}
    for proposal in proposals:
        if proposal.kind == "lesson" and proposal.status != "rejected":
            words = set(_format_scope(proposal.article.tags, proposal.article.content).split())
            proposed_scopes.setdefault(proposal.article.path, []).append(words)
    behind = {
        source.stamp: failure_key(source.failure.tool, source.failure.error_class)
        for proposal in proposals
        for source in proposal.evidence.sources
        if source.failure
    }
    return [
        lesson._replace(
            failures=[behind[stamp] for stamp in lesson.stamps if stamp in behind],
            is_scope_edited=_is_scope_edited(set(lesson.scope.split()), proposed_scopes.get(lesson.path, [])),
        )
        for lesson in lessons
    ]
