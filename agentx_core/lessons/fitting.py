"""Which approved lessons fit a task, or the tool call that just failed. This runs on every prompt."""

import hashlib
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from agentx_core.inference.text_ranking import Document, PromptRanker, extract_keywords, select_best
from agentx_core.lessons.shelf import Shelved, shelved_lessons
from agentx_core.lessons.stamping import failure_key, failure_subject, split_stamp
from agentx_core.wiki.access import tokens_of
from agentx_core.wiki.folder import Wiki
from agentx_models.pages import SHARED_STORE, Viewer

# Stricter than for notes, since a lesson is longer and its delivery is what the lesson report measures.
_MIN_SCORE, _MIN_KEYWORD_ONLY_SCORE = 0.3, 0.35
# A lesson that has a trigger is also given for a prompt that nearly quotes its text, or that has no
# keyword outside its title and scope. The trigger has learned from the longer prompts before the call.
_MIN_SCORE_WITH_TRIGGER = 0.7
_MAX_LESSONS_PER_SLOT = 2
_MIN_ERROR_TERM_FRACTION = 0.6


class Lesson(NamedTuple):
    id: str
    title: str
    path: str
    """As it is cited."""
    text: str


class Fitting(NamedTuple):
    given: list[Lesson]
    withheld: tuple[str, ...] = ()
    """The ids of the lessons that would have been given, had the holdout not kept them back."""


def lessons_for(
    wiki: Wiki,
    agent: str | None,
    message: str,
    *,
    session: str | None = None,
    failed_tool: str | None = None,
    error: str | None = None,
    limit: int = 3,
    ranker: PromptRanker | None = None,
) -> Fitting:
    """Return the matching lessons, best first. A withheld lesson uses its slot, like one that is given.

    Args:
        limit: The number of slots. Lessons that share a trigger match equally and share one slot, up to
            a total of twice `limit` lessons.
        ranker: An existing ranker for `message`, so that the message is embedded once.
    """
    viewer = Viewer(agent=agent, home=agent)
    tokens = tokens_of(viewer) or frozenset()
    readable = [lesson for lesson in shelved_lessons(wiki) if not tokens.isdisjoint(lesson.readers)]
    if not readable:
        return Fitting([])
    found = _for_failure(readable, agent or "", failed_tool, error or "") if failed_tool else []
    if failed_tool:
        # What is said about a failed call fits every other failure of that tool too.
        readable = [lesson for lesson in readable if not lesson.failures]
    ranker = ranker or PromptRanker(wiki.workspace, message, lambda: wiki.cache_dir)
    # The failure hook ranks a subset, which must not evict the other lessons' cached vectors.
    cache_name = f"lessons-{hashlib.sha256(repr((agent, bool(failed_tool))).encode()).hexdigest()[:12]}"
    slots = [[lesson] for lesson in found]
    if ranker.prompt:
        candidates = [lesson for lesson in readable if lesson not in found]
        slots += islice(_match_prompt(wiki, candidates, ranker, cache_name), max(limit, 0))
    selected = list(chain.from_iterable(slots[: max(limit, 0)]))[: _MAX_LESSONS_PER_SLOT * limit]
    fitting = [
        Lesson(
            lesson_id(lesson.path), lesson.title, wiki.cite(SHARED_STORE, lesson.path, viewer), lesson.text
        )
        for lesson in selected
    ]
    share = wiki.workspace.config.lessons.holdout
    withheld = tuple(lesson.id for lesson in fitting if is_withheld(lesson.id, session, share))
    return Fitting([lesson for lesson in fitting if lesson.id not in withheld], withheld)


def lesson_id(path: str) -> str:
    return f"lesson:{path.removesuffix('.md')}"


def is_withheld(lesson: str, session: str | None, share: float) -> bool:
    """A draw of its own for each lesson and session, which comes out the same every time it is made."""
    if not share or not session or not session.strip():
        return False
    digest = hashlib.sha256(f"{lesson}\0{session}".encode(errors="replace")).digest()
    return int.from_bytes(digest[:8]) < share * 2**64


def _for_failure(lessons: list[Shelved], agent: str, tool: str, error: str) -> list[Shelved]:
    from agentx_core.lessons.calls import short_name
    from agentx_core.lessons.error_classes import agentx_class, error_class
    from agentx_core.lessons.messages import is_refusal

    kind = error_class(error)
    if not kind or is_refusal(error):
        return []
    # AgentX's class of a shell's output is mostly its preamble, which many failures share.
    kinds = {kind} if "\n" in error.strip() else {kind, agentx_class(error)}
    keys = {failure_key(tool, each) for each in kinds}
    subjects = {failure_subject(agent, tool, end, each) for each in kinds for end in ("error", "timeout")}
    exact = [
        lesson
        for lesson in lessons
        if not keys.isdisjoint(lesson.failures) or any(split_stamp(s)[0] in subjects for s in lesson.stamps)
    ]
    if exact:
        return exact
    words = " ".join(word for word in kind.split() if word[0] != "<")
    wanted = {language: set(extract_keywords(words, language)) for language in {e.language for e in lessons}}
    worded = []
    for lesson in lessons:
        if lesson.failures and not any(
            each.startswith(failure_key(tool, "exit code")) for each in lesson.failures
        ):
            continue
        terms = wanted[lesson.language]
        shared = len(terms.intersection(lesson.terms.split()))
        needed = 2 if short_name(tool) in f"{lesson.title} {lesson.text}" else 3
        if shared >= max(needed, _MIN_ERROR_TERM_FRACTION * len(terms)):
            worded.append((-shared, lesson.path, lesson))
    return [lesson for *_, lesson in sorted(worded)]


def _match_prompt(
    wiki: Wiki, lessons: list[Shelved], ranker: PromptRanker, cache_name: str
) -> Iterator[list[Shelved]]:
    """Yield the lessons for each slot: those that a trigger predicts, then those whose text matches."""
    documents = {
        lesson.path: Document(lesson.embedding_text, lesson.head_terms, lesson.terms, lesson.language)
        for lesson in lessons
    }
    scores = dict(zip(documents, ranker.score_documents(list(documents.values()), cache_name), strict=True))
    slots, trained_paths = _match_triggers(wiki, lessons, ranker)
    for slot in slots:
        slot.sort(key=lambda lesson: -scores[lesson.path])
    triggered_paths = {lesson.path for slot in slots for lesson in slot}

    def is_text_match(lesson: Shelved) -> bool:
        score, document = scores[lesson.path], documents[lesson.path]
        if lesson.path in trained_paths:
            is_quoted = score >= _MIN_SCORE_WITH_TRIGGER or ranker.is_covered_by_head(document)
            return is_quoted and lesson.path not in triggered_paths
        is_embedded = lesson.embedding_text and ranker.prompt_vector
        return score >= (_MIN_SCORE if is_embedded else _MIN_KEYWORD_ONLY_SCORE)

    matches = [lesson for lesson in lessons if scores[lesson.path] >= _MIN_SCORE and is_text_match(lesson)]
    best_indexes = select_best([scores[lesson.path] for lesson in matches], len(matches))
    yield from slots
    for lesson in (matches[index] for index in best_indexes):
        if not ranker.is_coincidental_match(documents[lesson.path]):
            yield [lesson]


def _match_triggers(
    wiki: Wiki, lessons: list[Shelved], ranker: PromptRanker
) -> tuple[list[list[Shelved]], set[str]]:
    """Return the lessons of each matching trigger, best first, and the paths of all that have a trigger."""
    lessons_by_subject: dict[str, list[Shelved]] = {}
    for lesson in lessons:
        for stamp in lesson.stamps:
            if stamp.startswith("failure:") and not lesson.is_scope_edited:
                lessons_by_subject.setdefault(split_stamp(stamp)[0], []).append(lesson)
    if not lessons_by_subject:
        return [], set()
    from agentx_core.lessons.triggers import extract_term_features, read_triggers

    terms, trained_paths, matches = extract_term_features(ranker.prompt), set[str](), []
    for trigger in read_triggers(wiki):
        by_path = {
            lesson.path: lesson
            for subject in trigger.subjects
            for lesson in lessons_by_subject.get(subject, ())
        }
        trained_paths.update(by_path)
        if by_path and (margin := trigger.match_prompt(ranker, terms)):
            matches.append((margin, by_path))
    slots, used_paths = [], set[str]()
    for _, by_path in sorted(matches, key=lambda match: -match[0]):
        if slot := [lesson for path, lesson in by_path.items() if path not in used_paths]:
            slots.append(slot)
        used_paths.update(by_path)
    return slots, trained_paths
