"""What a repair may say of a source: our own words, numbers, dates, versions and commits, and nothing else.

A title, a label, a release's name and the rest of a tag are free text that anyone may have written.
"""

import re
from collections.abc import Iterator, Sequence

from agentx_core.rules.repositories import is_on_gitlab
from agentx_core.rules.staleness import environments_named, newest_release
from agentx_core.rules.statements import Statement
from agentx_core.rules.vocabulary import ANYWHERE, EVERYWHERE, PRODUCTION, environment_key
from agentx_models.reads import Environment, LiveFact, Repository, TrackerItem

_NUMBERS = re.compile(r"\d{1,9}(?:\.\d{1,9}){1,3}(?:-(?:alpha|beta|rc)\.?\d{0,4}(?!\w))?", re.ASCII)
_REASONS = {"not planned": " as not planned", "duplicate": " as a duplicate"}
_USUAL = re.compile(
    r"(?:prod(?:uction)?|staging|preprod|canary|qa|uat)(?:-(?:eu|us|uk|ap|east|west|north|south|\d)){0,3}",
    re.A,
)


def state_words(item: TrackerItem) -> str:
    if item.kind == "mr" and item.state == "closed":
        return "closed without merging"
    return item.state + _REASONS.get(item.reason or "", "")


def is_done(item: TrackerItem) -> bool:
    return item.state == "merged" or (item.kind, item.state, item.reason) == ("issue", "closed", None)


def versions_now(said: Statement, fact: LiveFact) -> list[tuple[str, str | None]]:
    """Each version or commit that could replace the page's, written in the same way, with its date."""
    found: list[tuple[str | None, str | None]]
    if said.aspect == "newest":
        found = [(each.tag, each.published) for each in filter(None, [newest_release(fact.releases)])]
    elif said.aspect == "fleet":
        found = [(node.version, None) for node in fact.nodes]
    elif "." not in said.value:
        return [
            (each.commit[: len(said.value)], each.deployed_on) for each in _places(said, fact) if each.commit
        ]
    else:
        found = [(each.ref, each.deployed_on) for each in _places(said, fact)]
    prefix = "v" * said.value.startswith("v")
    return list(
        dict.fromkeys((prefix + got[0], on) for text, on in found if (got := _NUMBERS.search(text or "")))
    )


def restatements(said: Statement, fact: LiveFact, listed: Sequence[Repository]) -> Iterator[str]:
    """Whole sentences that say how the thing stands. The detector chooses among them."""
    repo, item = said.read.repo or "", fact.item
    several = len(listed) > 1
    if item:
        on_gitlab = is_on_gitlab(repo, listed)
        name = f"{repo * several}{'!' if on_gitlab and item.kind == 'mr' else '#'}{item.number}"
        if item.kind == "mr" and not (on_gitlab or several):
            name = f"PR {name}"
        if said.aspect == "state":
            words = state_words(item)
            if item.since and words == "merged":
                yield f"{name} was merged on {item.since}."
            elif item.since and words == "closed":
                yield f"{name} has been closed since {item.since}."
            yield f"{name} is {words}."
            return
        if (said.place, said.value) == (ANYWHERE, "deployed") and all(
            each.holds == "not deployed" for each in fact.running
        ):
            yield f"{name} is not deployed."
        places = [said.place or PRODUCTION]
        if said.place in (ANYWHERE, EVERYWHERE):
            # An environment's name comes from the source, so only the usual and the listed ones are written.
            known = {environment_key(name) for each in listed for name in each.environments}
            differing = (environment_key(each.name) for each in fact.running if each.holds != said.value)
            places = [place for place in differing if place in known or _USUAL.fullmatch(place)]
        for place in places:
            for held in {each.holds for each in environments_named(place, fact.running)} - {"not known"}:
                yield f"{name} is {held} to {place}."
        return
    of = f" of {repo}" * several
    if said.aspect == "unreleased":
        yield f"Version {said.value.removeprefix('v')}{of} has been released."
        return
    versions = [version for version, _ in versions_now(said, fact)]
    for version in versions:
        if said.aspect == "newest":
            yield f"The latest release{of} is {version}."
        elif said.aspect == "runs":
            yield f"{(said.place or PRODUCTION).capitalize()} runs {f'{repo} ' * several}{version}."
        elif len(versions) == 1:
            yield f"All machines run AgentX {version}."
    if said.aspect == "fleet" and len(versions) > 1:
        yield f"The machines run several versions of AgentX: {', '.join(sorted(versions))}."


def state_of(fact: LiveFact, aspect: str, place: str | None) -> str | None:
    """Changes with what the source says of that aspect, and with nothing else. None when it cannot tell."""
    running = environments_named(place or PRODUCTION, fact.running)
    match aspect:
        case "state" if item := fact.item:
            return f"{state_words(item)} {item.since or ''}{'draft' * item.draft}"
        case "deployed" if running and all(each.holds != "not known" for each in running):
            return ", ".join(sorted({each.holds for each in running}))
        case "runs" if running and all(each.commit for each in running):
            return ", ".join(sorted({each.commit or "" for each in running}))
        case "newest" if newest := newest_release(fact.releases):
            return f"{_NUMBERS.findall(newest.tag)} {newest.published}"
        case "unreleased":
            return "released"
        case "fleet" if versions := [_NUMBERS.findall(node.version) for node in fact.nodes if node.version]:
            return str(sorted(versions))
    return None


def _places(said: Statement, fact: LiveFact) -> list[Environment]:
    return environments_named(environment_key(said.place or PRODUCTION), fact.running)
