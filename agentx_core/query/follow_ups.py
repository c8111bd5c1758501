"""Conversation state: resolving a follow-up against a stored answer, and storing the next answer."""

import json
import logging
import re
import time
from collections.abc import Sequence
from typing import NamedTuple

from pydantic import BaseModel

from agentx_core.analytics.lines import kept
from agentx_core.analytics.queries import wiki_name
from agentx_core.answer.inquiry import Inquiry
from agentx_core.answer.limits import MAX_QUESTION_CHARS
from agentx_core.errors import AgentxError, UsageError
from agentx_core.llm.errors import ModelError, OddOutput
from agentx_core.llm.prompts import load_prompt
from agentx_core.query import grammar
from agentx_core.query.history import AnswerStore, get_asker_kind
from agentx_core.query.rewriting import Rewrite, append_context, extract_subject, rewrite_follow_up
from agentx_core.rules.intents import intent_of
from agentx_core.rules.references import find_references
from agentx_core.rules.repositories import is_on_gitlab
from agentx_core.rules.sentences import split
from agentx_core.rules.statements import find_statements
from agentx_core.rules.vocabulary import environment_key
from agentx_core.secrets import mask
from agentx_core.text import one_line
from agentx_models.answers import Answer, StoredAnswer
from agentx_models.reads import Read

MAX_STORED_ANSWER_CHARS = 4000
MAX_REFERENCES = 3

_CHANGE_VERB = re.compile(r"(?i)\b(?:merg|deploy|land|ship|review|revert|releas)")
_ISSUE_VERB = re.compile(r"(?i)\b(?:clos|reopen|report|filed|assign)")

_log = logging.getLogger(__name__)


class Turn(NamedTuple):
    """A question in standalone form, with the state that it passes to a follow-up."""

    question: str
    """Without the carried references, so that a later follow-up can swap its subject."""
    subject: str
    references: tuple[Read, ...] = ()
    """The issues and merge requests carried over from the previous answer."""
    standalone_question: str | None = None
    """What is searched for. None unless the question is a follow-up."""
    previous_id: str | None = None


class StandaloneQuestion(BaseModel):
    question: str
    same_subject: bool


async def resolve_turn(query_context: Inquiry) -> Turn:
    """Resolve the question against the answer in `options.follow_up`, if there is one.

    Raises:
        AnswerNotFound: That answer is unknown, expired or another asker's.
    """
    environments = _compile_environments(query_context)
    if query_context.options.follow_up is None:
        return Turn(query_context.question, extract_subject(query_context.question, environments))
    query_context.progress("Resolving the follow-up")
    services = query_context.services
    previous = AnswerStore(services.workspace).load_for_follow_up(
        query_context.options.follow_up, query_context.viewer
    )
    if previous.wiki != wiki_name(services.wiki):
        query_context.journal.warnings.append(
            f"Answer {previous.id} came from another wiki. Pass the same --dir or --corpus to continue there."
        )
    previous = _restrict_to_current_access(query_context, previous)
    rewrite = await _rewrite_with_model(query_context, previous, environments) or _rewrite_with_rules(
        query_context, previous, environments
    )
    references = previous.references if rewrite.keeps_subject else ()
    labels = _format_references(query_context, _select_references(rewrite.question, references, previous))
    standalone_question = append_context(rewrite.question, ", ".join(labels))
    if len(standalone_question) > MAX_QUESTION_CHARS:
        raise UsageError(
            f"With the previous question, the follow-up is over {MAX_QUESTION_CHARS:,} characters.",
            "Ask it as one shorter question, without --follow-up.",
        )
    subject = extract_subject(rewrite.question, environments)
    if rewrite.keeps_subject and previous.subject and previous.subject in rewrite.question:
        subject = previous.subject
    return Turn(rewrite.question, subject, references, standalone_question, previous.id)


def finalize_answer(query_context: Inquiry, turn: Turn, answer: Answer, answer_id: str) -> Answer:
    """Store `answer` and return it with its id. If the write fails, it has a warning and no id."""
    is_ambiguous = bool(answer.claims) and grammar.has_unresolved_anaphor(
        query_context.question, _compile_environments(query_context)
    )
    warnings = list(answer.warnings)
    if is_ambiguous:
        warnings.append(
            "The question does not name its subject, so this may be about something else. "
            "Name it, or ask it as a follow-up to the previous answer's id."
        )
    stored_id = None
    # Peer tokens do not identify one peer, so a peer's answer would have no owner.
    if not (answer.error or query_context.viewer.is_peer):
        try:
            stored_answer = _build_stored_answer(
                query_context, turn, answer, answer_id, is_ambiguous=is_ambiguous
            )
            AnswerStore(query_context.services.workspace).add(stored_answer)
            stored_id = answer_id
        except AgentxError as error:
            warnings.append(f"The answer was not stored, so it cannot be followed up or rated. {error}")
            _log.info("An answer was not stored: %s", error)
    return answer.model_copy(
        update={
            "id": stored_id,
            "standalone_question": turn.standalone_question,
            "confidence": "partial" if is_ambiguous else answer.confidence,
            "warnings": tuple(warnings),
        }
    )


def _compile_environments(query_context: Inquiry) -> re.Pattern[str]:
    names = (name for repository in query_context.listed for name in repository.environments)
    return grammar.compile_environment_pattern(names)


def _restrict_to_current_access(query_context: Inquiry, previous: StoredAnswer) -> StoredAnswer:
    """Drop what the previous answer took from pages that must not reach the next question.

    Words of a question can be sent to a tracker as search words, so the rewriter sees the answer's text
    only if every cited page is public. References are dropped if a cited page is no longer readable.
    """
    pages = [query_context.services.wiki.open(key, query_context.viewer) for key in previous.cited_keys]
    if not all(pages):
        return previous.model_copy(update={"answer": "", "references": ()})
    if any(page and page.access != "public" for page in pages):
        return previous.model_copy(update={"answer": ""})
    return previous


def _rewrite_with_rules(
    query_context: Inquiry, previous: StoredAnswer, environments: re.Pattern[str]
) -> Rewrite:
    rewrite = rewrite_follow_up(query_context.question, previous.question, previous.subject, environments)
    # After "When was it merged?", "and in staging?" asks where the change runs.
    is_fragment = grammar.extract_fragment(query_context.question, "en") is not None
    environment = environments.search(query_context.question.lower())
    is_about_change = any(reference.kind == "mr" for reference in previous.references)
    if rewrite.keeps_subject and is_fragment and environment and is_about_change and previous.subject:
        intent = intent_of(previous.question)
        is_english = grammar.detect_language(previous.question) == "en"
        if is_english and not intent.deploy and not intent.environments and intent.status:
            return Rewrite(f"Is {previous.subject} deployed in {environment[0]}?", keeps_subject=True)
    return rewrite


async def _rewrite_with_model(
    query_context: Inquiry, previous: StoredAnswer, environments: re.Pattern[str]
) -> Rewrite | None:
    """Ask the small model. Return None for small talk, no model, a failed call or an invalid rewrite."""
    model, trace_builder = query_context.services.model, query_context.journal
    if model is None or grammar.is_small_talk(query_context.question):
        return None
    labels = _format_references(query_context, previous.references)
    data = {
        "previousQuestion": previous.question,
        "previousAnswer": previous.answer or None,
        "references": labels,
        "followUp": query_context.question,
    }
    try:
        response = await model.ask(
            StandaloneQuestion,
            model=query_context.small_model,
            system=load_prompt(__file__, "rewriter"),
            user=json.dumps(data, ensure_ascii=False),
            purpose="rewriter",
            calls=trace_builder.calls,
            max_tokens=4096,
        )
    except ModelError as error:
        trace_builder.model_is_down |= not isinstance(error, OddOutput)
        trace_builder.warnings.append(f"The model failed at the rewriter step, so rules stood in. {error}")
        return None
    question = mask(one_line(response.question))
    context = " ".join([query_context.question, previous.question, previous.answer, *labels])
    required, actual, allowed = (
        _extract_exact_values(text, environments) for text in (query_context.question, question, context)
    )
    is_unresolved = bool(previous.subject) and grammar.has_unresolved_anaphor(question, environments)
    if not 0 < len(question) <= MAX_QUESTION_CHARS or not required <= actual <= allowed or is_unresolved:
        trace_builder.warnings.append(
            "The model's rewrite of the follow-up failed validation, so rules stood in."
        )
        return None
    return Rewrite(question, response.same_subject)


def _extract_exact_values(text: str, environments: re.Pattern[str]) -> set[str]:
    """Return the numbers and environments in `text`, which a rewrite must neither drop nor invent."""
    return {*re.findall(r"\d+(?:\.\d+)*", text), *map(environment_key, environments.findall(text.lower()))}


def _select_references(question: str, references: Sequence[Read], previous: StoredAnswer) -> list[Read]:
    """Return the carried references that `question` asks about and does not already name."""
    if find_references(question):
        return []
    intent = intent_of(question)
    is_kind_asked = {
        "mr": intent.deploy or _CHANGE_VERB.search(question),
        "issue": _ISSUE_VERB.search(question),
    }
    for kind, is_asked in is_kind_asked.items():
        matching = [reference for reference in references if reference.kind == kind]
        if matching and is_asked:
            return matching
    # A passage can mention a merge request in passing, and "Where is it configured?" is not about that.
    subject_words = {token.word for token in grammar.tokenize(previous.subject)}
    is_about_tracker = (
        not subject_words.isdisjoint(grammar.CHANGE_NOUNS | grammar.ISSUE_NOUNS)
        or intent.is_about_now
        or intent_of(previous.question).is_about_now
        or grammar.detect_language(question) != "en"
    )
    return list(references) if is_about_tracker else []


def _format_references(query_context: Inquiry, references: Sequence[Read]) -> list[str]:
    """Write references as the question rules parse them. The repository is named only if it is ambiguous."""
    labels = []
    for reference in references:
        is_only_repository = [repository.repo for repository in query_context.listed] == [reference.repo]
        prefix = "" if is_only_repository else reference.repo or ""
        if reference.kind == "issue":
            labels.append(f"issue {prefix}#{reference.number}")
        elif reference.repo is None or is_on_gitlab(reference.repo, query_context.listed):
            labels.append(f"{prefix}!{reference.number}")
        else:
            labels.append(f"PR {prefix}#{reference.number}")
    return labels


def _find_answer_references(query_context: Inquiry, answer: Answer) -> tuple[Read, ...]:
    """Return the issues and merge requests that `answer` is about.

    These are the ones that the question names, else the first of each kind that a live claim states, else
    the only one that the first claim mentions.
    """
    stated = [
        Read(kind=fact.item.kind, repo=fact.read.repo, number=fact.item.number)
        for claim in answer.claims
        if claim.live
        for fact in answer.live
        if fact.item
        and re.search(rf"[#!]{fact.item.number} in {re.escape(fact.read.repo or '')}", claim.text)
    ]
    if numbers := {reference.number for reference in find_references(query_context.question)}:
        return tuple(dict.fromkeys(read for read in stated if read.number in numbers))[:MAX_REFERENCES]
    if answer.match == "weak":
        return ()
    if not stated and answer.claims and find_references(text := answer.claims[0].text):
        mentions = find_statements(split(text), query_context.listed, [query_context.question]).mentions
        reads = {mention.read for mention in mentions}
        return tuple(reads) if len(reads) == 1 and not any(mention.problem for mention in mentions) else ()
    first_by_kind: dict[str, Read] = {}
    for read in stated:
        first_by_kind.setdefault(read.kind, read)
    return tuple(first_by_kind.values())


def _build_stored_answer(
    query_context: Inquiry, turn: Turn, answer: Answer, answer_id: str, *, is_ambiguous: bool
) -> StoredAnswer:
    wiki, viewer = query_context.services.wiki, query_context.viewer
    paths = dict.fromkeys(
        citation.path for citation in answer.citations if not (citation.fact or citation.knowledge)
    )
    keys = (next(filter(wiki.file, wiki.keys_for(path, viewer)), None) for path in paths)
    return StoredAnswer(
        id=answer_id,
        created_at_ms=int(time.time() * 1000),
        asker=get_asker_kind(viewer),
        agent_id=viewer.agent,
        has_operator_access=viewer.operator,
        wiki=wiki_name(wiki),
        question=mask(turn.question),
        subject=mask(turn.subject),
        # What an ambiguous question happened to match must not become the subject of the next one.
        references=turn.references
        or (() if is_ambiguous else _find_answer_references(query_context, answer)),
        answer="" if is_ambiguous else kept(answer.answer, MAX_STORED_ANSWER_CHARS) or "",
        cited_keys=tuple(filter(None, keys)),
    )
