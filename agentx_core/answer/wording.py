"""Putting proved claims and live facts into the answer's words."""

import re
from collections.abc import Sequence

from agentx_core.facts.wording import provenance
from agentx_core.text import in_prose
from agentx_models.answers import Claim
from agentx_models.facts import CitedFact
from agentx_models.reads import DeployState, FailedRead, LiveFact, Read

LIVE = "(live)"
UNVERIFIED = "(unverified: the page may be out of date)"
OBSERVED = "(observed)"
BUILT_IN = "(built in)"
WEAK_MATCH = "These are only the closest passages, and may not answer the question."
NO_PAGE = "No wiki page covers this;"

_ORIGINS = {"observed": OBSERVED, "seed": BUILT_IN}
_PREVIEW = re.compile(r"preview|review|^pr-", re.I)
_PLACED: dict[DeployState, str] = {
    "deployed": "It is deployed in {}.",
    "not deployed": "It is not deployed in {}.",
    "not known": "Whether it runs in {} is not known.",
}


def claim_line(claim: Claim) -> str:
    """The text, then the marks that only code may add, then where it comes from."""
    marks = [LIVE] * claim.live + [UNVERIFIED] * claim.unverified
    if fact := next((citation.fact for citation in claim.citations if citation.fact), None):
        marks = [fact_mark(fact)]
    origins = {citation.knowledge.origin for citation in claim.citations if citation.knowledge}
    marks += [mark for origin, mark in _ORIGINS.items() if origin in origins and not claim.live]
    places = [f"[{citation.place}]" for citation in claim.citations]
    # Anything after a closing fence would make it part of the code.
    separator = "\n" if claim.text.endswith("```") else " "
    return separator.join(filter(None, [without_marks(claim.text), " ".join([*marks, *places])]))


def fact_mark(fact: CitedFact) -> str:
    """Where, when and by whom it was checked, and whether that still counts."""
    doubt = "" if fact.freshness == "fresh" else "UNVERIFIED: "
    dispute = f"; disputed in open question {fact.open_question}" if fact.open_question else ""
    return f"({doubt}{without_marks(f'{provenance(fact)}{dispute}')})"


def without_marks(text: str) -> str:
    """Text from a page or a model cannot pass for something that was just read."""
    return re.sub(r"[(（]\s*(live)\s*[)）]", r"[\1]", text, flags=re.I)


def fact_sentence(fact: LiveFact, asked_about: list[str], *, previews: bool) -> str:
    """A read's result as part of an answer. Only a deploy line is too dense to serve as it is."""
    item = fact.item
    if item is None or not fact.environments:
        return fact.line.rstrip(".") + "."
    name = fact.line.split(" (", 1)[0]
    when = f" on {item.since}" if item.since else ""
    state = {
        "merged": f"was merged{when}",
        "open": "is open, not merged",
        "closed": f"was closed{when} without merging",
    }
    places = {**dict.fromkeys(asked_about, "not known"), **fact.environments}
    if not previews:
        places = {name: holds for name, holds in places.items() if not _PREVIEW.search(name)} or places
    sentences = [f'{name} ("{item.title}") {state[item.state]}.']
    for holds, sentence in _PLACED.items():
        if names := [place for place, found in places.items() if found == holds]:
            sentences.append(sentence.format(in_prose(names, "and" if holds == "deployed" else "or")))
    return " ".join(sentences)


def no_page_note(live: Sequence[LiveFact]) -> str:
    how = "a search" if any(fact.read.kind == "search" for fact in live) else "a read"
    return f"No wiki page was used: the answer comes from {how} at the source."


def read_name(read: Read) -> str:
    """As in `merge request 57 in harbor/billing`."""
    what = {
        "issue": f"#{read.number}",
        "mr": f"merge request {read.number}",
        "search": f'the search for "{read.words}"',
        "release": "the releases",
        "deploy": f"the deploy of merge request {read.number}" if read.number else "the deployments",
        "fleet": "the fleet",
    }[read.kind]
    return f"{what} in {read.repo}" if read.repo else what


def failure_lines(failed: list[FailedRead]) -> list[str]:
    """One line for each reason."""
    names: dict[str, list[str]] = {}
    for item in failed:
        names.setdefault(item.reason.rstrip("."), []).append(read_name(item.read))
    return [f"Could not check {in_prose(reads, 'or')}: {reason}." for reason, reads in names.items()]
