"""The live facts that lead an answer, whether or not a model thought to say them."""

from agentx_core.answer import wording
from agentx_core.answer.evidence import Evidence
from agentx_core.answer.inquiry import Inquiry
from agentx_core.answer.passages import best_relevance
from agentx_core.answer.planning import mentions_in_question
from agentx_core.answer.subject import blocks_on_subject, search_words
from agentx_core.rules.staleness import environments_named, facts_about
from agentx_core.search.analysis import content_terms
from agentx_models.answers import Citation, Claim
from agentx_models.reads import LiveFact, Read


def facts_to_say(
    inquiry: Inquiry, evidence: Evidence, claims: list[Claim], chosen: list[LiveFact] | None = None
) -> list[LiveFact]:
    """What the question asks about, what a model has `chosen`, and what bears on the passages that answer."""

    def about(reads: list[Read]) -> list[LiveFact]:
        return [fact for read in reads for fact in facts_about(read, evidence.facts, inquiry.listed)]

    intent, kinds = inquiry.intent, inquiry.kinds_asked
    facts = about([mention.read for mention in mentions_in_question(inquiry, evidence.pages)])
    facts += [fact for fact in evidence.facts if fact.read.kind in kinds and fact.read.number is None]
    facts += [fact for fact in evidence.facts if _found_it(inquiry, fact)] if chosen is None else chosen
    facts += [
        fact for fact in evidence.facts if fact.read.kind == "search" and intent.tracker and evidence.pages
    ]
    if claims or facts or chosen is None or intent.is_about_now:
        facts += about(_bearing(inquiry, evidence, claims))
    deploys = {(fact.read.repo, fact.item) for fact in facts if fact.read.kind == "deploy" and fact.item}
    kept = [
        fact for fact in facts if fact.read.kind == "deploy" or (fact.read.repo, fact.item) not in deploys
    ]
    # A question about a deploy is answered by the deploy read, so that comes first.
    kept.sort(key=lambda fact: fact.read.kind not in kinds)
    return list({fact.read: fact for fact in kept}.values())


def _bearing(inquiry: Inquiry, evidence: Evidence, claims: list[Claim]) -> list[Read]:
    """A stale line far from what was asked is reported as stale, and otherwise left out of the answer."""
    cited = {(citation.path, citation.heading_path) for claim in claims for citation in claim.citations}
    best = best_relevance(evidence.pages)
    reads = []
    for page in evidence.pages if evidence.facts else ():
        on_subject = blocks_on_subject(inquiry, page)
        for sentence, read in page.findings.leads():
            block, key = sentence.block, (page.path, sentence)
            about_now = inquiry.intent.is_about_now and page is evidence.pages[0]
            near = block in on_subject and (about_now or page.relevance[block] >= best / 2)
            is_asked = inquiry.intent.status or (
                inquiry.intent.deploy
                and any(
                    fact.read.kind == "deploy" for fact in facts_about(read, evidence.facts, inquiry.listed)
                )
            )
            is_cited = (page.path, block.heading_path) in cited
            matters = (
                is_asked
                or key in evidence.withheld
                or (key in evidence.unchecked and (is_cited or not claims))
            )
            if page.shows(sentence) and matters and (near or is_cited):
                reads.append((-page.relevance[block], read))
    return [read for _, read in sorted(reads, key=lambda pair: pair[0])]


def _found_it(inquiry: Inquiry, fact: LiveFact) -> bool:
    """Hosts also match an issue's body, which is not read. With no model, a title must share a word."""
    asked = set(content_terms(" ".join(search_words(inquiry)), "en")) if fact.found else set()
    return any(asked & set(content_terms(item.title, "en")) for item in fact.found)


def live_claim(inquiry: Inquiry, evidence: Evidence, fact: LiveFact) -> Claim:
    unlisted = [name for name in inquiry.intent.environments if not environments_named(name, fact.running)]
    text = wording.fact_sentence(fact, unlisted, previews=not inquiry.intent.environments)
    return Claim(text=text, citations=tuple(dict.fromkeys(_citations(inquiry, evidence, fact))), live=True)


def _citations(inquiry: Inquiry, evidence: Evidence, fact: LiveFact) -> list[Citation]:
    """What a live claim cites: the lines that it corrects, else the line that led to the read."""
    corrected = [(item.page, item.sentence) for item in evidence.contradictions if item.fact is fact]
    leads = [
        (page, sentence)
        for page in evidence.pages
        for sentence, read in page.findings.leads()
        if facts_about(read, [fact], inquiry.listed) and page.shows(sentence)
    ]
    return [
        page.cite(sentence.text, sentence.line_start, out_of_date=bool(corrected))
        for page, sentence in corrected[:3] or leads[:1]
    ]
