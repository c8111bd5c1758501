"""Deciding what to read at the source: by the rules, and by the small model."""

from collections.abc import Iterator

from agentx_core.answer.checked_facts import statements_of
from agentx_core.answer.inquiry import Inquiry
from agentx_core.answer.passages import OpenedPage
from agentx_core.answer.planner import ask_planner
from agentx_core.answer.subject import blocks_on_subject, search_words
from agentx_core.rules import repositories
from agentx_core.rules.mentions import Mention
from agentx_core.rules.sentences import split
from agentx_core.rules.staleness import subject_of
from agentx_core.rules.statements import find_statements
from agentx_core.search.analysis import content_terms
from agentx_models.reads import FailedRead, Read, ReadKind

Planned = Read | FailedRead
"""A read to make, or one that the rules cannot make, with the reason."""


def named_by_question(inquiry: Inquiry) -> list[Read]:
    """The reads that need no page to be understood, and so can start at once."""
    if not inquiry.reads_live:
        return []
    named = [_read_of(inquiry, mention) for mention in mentions_in_question(inquiry, [])]
    return [read for read in (*named, *_of_intent(inquiry, [])) if isinstance(read, Read)]


def called_for(inquiry: Inquiry, pages: list[OpenedPage]) -> list[Planned]:
    """What the question asks about, then what the passages say that may have changed. Most needed first."""
    if not inquiry.reads_live:
        return []
    asked = mentions_in_question(inquiry, pages)
    planned = [_read_of(inquiry, mention) for mention in asked]
    planned += _of_intent(inquiry, pages)
    planned += [
        statement.read
        for reply in inquiry.checked.replies
        for statement in statements_of(inquiry, reply.fact)
        if _can_read(inquiry, statement.read)
    ]
    if inquiry.intent.deploy and not any(mention.reference.kind == "mr" for mention in asked):
        on_subject = {block for page in pages for block in blocks_on_subject(inquiry, page)}
        changes = [
            item for item in _mentions(pages) if item.may_be_a_change and item.sentence.block in on_subject
        ]
        planned += [_read_of(inquiry, mention) for mention in changes[:3]]
        if pages and not changes and not asked and inquiry.listed:
            planned.append(_of_repository(inquiry, "deploy", pages))
    statements = [
        (page.relevance[statement.sentence.block], statement)
        for page in pages
        for statement in page.findings.statements
        if page.shows(statement.sentence) and _can_read(inquiry, statement.read)
    ]
    statements.sort(key=lambda pair: -pair[0])
    return planned + [_planned(statement.read, statement.problem) for _, statement in statements]


async def plan_reads(inquiry: Inquiry, pages: list[OpenedPage], under_way: list[Read]) -> list[Planned]:
    """The reads beyond those that are called for: the planner's, then the passages' plain mentions."""
    if not inquiry.reads_live:
        return []
    if not pages:
        return [] if under_way or inquiry.checked.replies or not inquiry.listed else await _searches(inquiry)
    if all(page.is_built_in for page in pages):
        return []
    passages = [
        {"path": page.path, "text": " ".join(sentence.flat for sentence in page.shown)} for page in pages
    ]
    already = [read.to_json() for read in under_way]
    named = await ask_planner(inquiry, "planner", {"passages": passages, "alreadyReading": already}) or []
    if any(page.page.access != "public" for page in pages):
        # Search words go to the tracker's host, so none may come from a restricted page.
        named = [read for read in named if not read.words or _words(read.words) <= _words(inquiry.question)]
    unnumbered = (doubt for page in pages for doubt in page.findings.doubts if doubt.cause == "unnumbered")
    asks_for_one = inquiry.intent.tracker or (
        inquiry.intent.status and (any(unnumbered) or _is_safe_weak_match(inquiry, pages))
    )
    if asks_for_one and not (named or under_way or _mentions(pages)):
        named = _searches_by_rule(inquiry)
    # What is only mentioned gets the reads that are left. A list of hundreds is no failure to report.
    taken = {subject_of(read, inquiry.listed) for read in (*under_way, *named)}
    mentioned = [mention.read for mention in _mentions(pages) if not mention.problem]
    spare = {
        subject: read
        for read in (*mentioned, *_for_doubted_versions(inquiry, pages))
        if (subject := subject_of(read, inquiry.listed)) not in taken
    }
    return [*named, *list(spare.values())[: max(0, inquiry.settings.live.max_reads - len(taken))]]


def _is_safe_weak_match(inquiry: Inquiry, pages: list[OpenedPage]) -> bool:
    """Return whether the match is weak, and each search word is on a public page of `pages` or on none."""
    if inquiry.has_strong_match:
        return False
    public_text = " ".join(page.text for page in pages if page.page.access == "public" and not page.page.fact)
    allowed = _words(" ".join([public_text, *inquiry.retriever.find_unknown_words(inquiry.ranked)]))
    return _words(" ".join(search_words(inquiry))) <= allowed


def mentions_in_question(inquiry: Inquiry, pages: list[OpenedPage]) -> list[Mention]:
    """Where the question leaves the repository open, a page that names the same number settles it."""
    on_pages = [mention for page in pages for mention in page.findings.mentions if not mention.problem]
    settled = []
    for mention in find_statements(split(inquiry.question), inquiry.listed, [inquiry.question]).mentions:
        same = {
            other.read.repo: other
            for other in on_pages
            if other.read.number == mention.read.number and mention.reference.kind in (None, other.read.kind)
        }
        if mention.read.repo is None and len(same) == 1:
            mention = mention._replace(
                read=mention.read.model_copy(update={"repo": next(iter(same))}), problem=None
            )
        settled.append(mention)
    return settled


def _mentions(pages: list[OpenedPage]) -> list[Mention]:
    """Each thing that the passages name, once, in order of relevance. Known merge requests come first."""
    ranked = sorted(
        (
            (mention.reference.kind != "mr", position, -page.relevance[mention.sentence.block], mention)
            for position, page in enumerate(pages)
            for mention in page.findings.mentions
            if page.shows(mention.sentence)
        ),
        key=lambda entry: entry[:3],
    )
    first: dict[Read, Mention] = {}
    for *_, mention in ranked:
        first.setdefault(mention.read, mention)
    return list(first.values())


def _for_doubted_versions(inquiry: Inquiry, pages: list[OpenedPage]) -> list[Read]:
    return [
        doubt.read
        for page in pages
        for doubt in page.findings.doubts
        if doubt.read
        and doubt.read.number is None
        and page.shows(doubt.sentence)
        and _can_read(inquiry, doubt.read)
    ]


def _can_read(inquiry: Inquiry, read: Read) -> bool:
    return inquiry.services.reader.has_fleet if read.kind == "fleet" else bool(inquiry.listed)


def _read_of(inquiry: Inquiry, mention: Mention) -> Planned:
    deploy = inquiry.intent.deploy and mention.may_be_a_change
    return _planned(
        mention.read.model_copy(update={"kind": "deploy"}) if deploy else mention.read, mention.problem
    )


def _of_intent(inquiry: Inquiry, pages: list[OpenedPage]) -> Iterator[Planned]:
    if inquiry.intent.fleet and inquiry.services.reader.has_fleet:
        yield Read(kind="fleet")
    product = inquiry.intent.product
    if product and product.istitle() and not repositories.describes(product.lower(), inquiry.listed):
        return
    if inquiry.intent.release and inquiry.listed:
        yield _of_repository(inquiry, "release", pages)
    if inquiry.intent.running and inquiry.listed:
        yield _of_repository(inquiry, "deploy", pages)


def _of_repository(inquiry: Inquiry, kind: ReadKind, pages: list[OpenedPage]) -> Planned:
    context = [inquiry.question, *(opened.text for opened in pages[:1])]
    repo, problem = repositories.choose(context, inquiry.listed)
    return _planned(Read(kind=kind, repo=repo), problem)


def _planned(read: Read, problem: str | None) -> Planned:
    return FailedRead(read=read, reason=problem) if problem else read


async def _searches(inquiry: Inquiry) -> list[Planned]:
    """With no page to go by, only searches are allowed."""
    if (named := await ask_planner(inquiry, "searcher", {})) is not None:
        return [read for read in named if read.kind == "search"]
    return [*_searches_by_rule(inquiry)]


def _searches_by_rule(inquiry: Inquiry) -> list[Read]:
    words = search_words(inquiry)
    if inquiry.intent.small_talk or not words:
        return []
    where = repositories.named_in(inquiry.question, inquiry.listed) or inquiry.listed
    return [Read(kind="search", repo=item.repo, words=" ".join(words)) for item in where]


def _words(text: str) -> set[str]:
    return set(content_terms(text, "en"))
