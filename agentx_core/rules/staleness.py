"""The stale detector: a statement set against what its source said."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from agentx_core.rules.repositories import is_on_gitlab
from agentx_core.rules.statements import Statement
from agentx_core.rules.vocabulary import (
    ANYWHERE,
    EVERYWHERE,
    PRODUCTION,
    environment_key,
    names_version,
    version_key,
)
from agentx_models.reads import Environment, LiveFact, Read, Release, Repository, TrackerItem


class Verdict(NamedTuple):
    result: Literal["confirmed", "contradicted", "unchecked"]
    fact: LiveFact | None = None


def judge(statement: Statement, facts: Sequence[LiveFact], listed: Sequence[Repository]) -> Verdict:
    """A statement is contradicted only when a source said otherwise. Silence leaves it unchecked."""
    if statement.problem is None:
        for fact in facts_about(statement.read, facts, listed):
            if (agrees := _agrees(statement, fact)) is not None:
                return Verdict("confirmed" if agrees else "contradicted", fact)
    return Verdict("unchecked")


def facts_about(read: Read, facts: Sequence[LiveFact], listed: Sequence[Repository]) -> list[LiveFact]:
    """The facts that speak of what `read` asks about, whichever read brought them."""
    in_repo = [fact for fact in facts if fact.read.repo == read.repo]
    if read.number is None:
        return [fact for fact in in_repo if (fact.read.kind, fact.read.number) == (read.kind, None)]
    return [fact for fact in in_repo if subject_of(fact.read, listed) == subject_of(read, listed)]


def subject_of(read: Read, listed: Sequence[Repository]) -> tuple[object, ...]:
    """Equal for reads of one thing. Only GitLab numbers issues and merge requests apart."""
    if read.number is None:
        return read.kind, read.repo, read.words
    apart = is_on_gitlab(read.repo, listed)
    return apart and read.kind == "issue", read.repo, read.number


def environments_named(place: str, running: Sequence[Environment]) -> list[Environment]:
    """`production` is the environment of that name, else each of `production-eu` and `production-us`."""
    if place in (ANYWHERE, EVERYWHERE):
        return list(running)
    exact = [item for item in running if environment_key(item.name) == place]
    return exact or [
        item for item in running if environment_key(item.name.replace("/", "-").split("-")[0]) == place
    ]


def newest_release(releases: Iterable[Release]) -> Release | None:
    """Bare tags have no dates, so none of them is the newest."""
    return max(
        (item for item in releases if item.published and not item.prerelease),
        key=lambda item: (item.published, version_key(item.tag) or ()),
        default=None,
    )


def _agrees(statement: Statement, fact: LiveFact) -> bool | None:
    match statement.aspect:
        case "state" if statement.loose and fact.item and fact.item.kind == "mr":
            return None
        case "state":
            return _state_agrees(statement.value, fact.item) if fact.item else None
        case "deployed":
            return deploy_agrees(statement.place or PRODUCTION, statement.value == "deployed", fact.running)
        case "newest":
            return _newest_agrees(statement, fact.releases)
        case "unreleased":
            out = [item for item in fact.releases if item.published and not item.prerelease]
            if any(version_key(item.tag) == version_key(statement.value) for item in out):
                return False
            newer = [(version_key(statement.value) or ()) > (version_key(item.tag) or ()) for item in out]
            return all(newer) or None if newer else None
        case "runs":
            running = environments_named(statement.place or PRODUCTION, fact.running)
            if statement.denied:
                return _any_agrees(_is_behind(statement.value, item) for item in running)
            return _any_agrees(_runs(statement.value, item) for item in running)
        case "fleet":
            named = [node for node in fact.nodes if node.name.lower() in (statement.place or "")]
            every = any(
                word in (statement.place or "").split() for word in ("all", "every", "both", "fleet", "we")
            )
            versions = [node.version for node in (named or (fact.nodes if every else ())) if node.version]
            return all(names_version(statement.value, version) for version in versions) if versions else None


def _state_agrees(said: str, item: TrackerItem) -> bool | None:
    match said:
        case "open":
            return item.state == "open"
        case "draft":
            return item.state == "open" and item.draft
        case "not merged":
            return item.state != "merged" if item.kind == "mr" else item.state == "open"
        case "merged" | "done" | "landed" if item.kind == "mr":
            return item.state == "merged"
        case "landed":
            # People also credit a feature to the issue that asked for it, which may stay open for more.
            return True
        case "merged" | "done":
            # A duplicate, or an issue that was moved, may have been done under another number.
            return (
                None if item.reason in ("duplicate", "moved") else item.state == "closed" and not item.reason
            )
        case "dropped":
            return item.state == "closed"
    return item.state != "open"


def deploy_agrees(place: str, said_to_hold: bool, running: Sequence[Environment]) -> bool | None:
    """None when that is not known, or when the environments that go by the name differ."""
    states = {item.holds for item in environments_named(place, running)}
    if place == ANYWHERE and "deployed" in states:
        return said_to_hold
    if place == EVERYWHERE and "not deployed" in states:
        return not said_to_hold
    return said_to_hold == ("deployed" in states) if len(states) == 1 and "not known" not in states else None


def _newest_agrees(statement: Statement, releases: Sequence[Release]) -> bool | None:
    newest, said = newest_release(releases), version_key(statement.value)
    if newest is None or said is None or (actual := version_key(newest.tag)) is None:
        return None
    # A backport can be the last to be published without being the highest; either may be called the latest.
    highest = max(
        (item for item in releases if not item.prerelease), key=lambda item: version_key(item.tag) or ()
    )
    candidates = [newest, highest, *(item for item in releases[:1] if item.tag.endswith(statement.value))]
    if any(names_version(statement.value, item.tag) for item in candidates):
        return True
    if said > (version_key(highest.tag) or ()):
        # Only the last few releases are read, and backports can fill them.
        return None
    known = any(version_key(item.tag) == said for item in releases)
    return None if statement.loose and not known and said[0] != actual[0] else False


def _runs(said: str, environment: Environment) -> bool | None:
    if "." not in said:
        commit = environment.commit
        return commit.startswith(said) or said.startswith(commit) if commit else None
    ours, theirs = version_key(said), version_key(environment.ref or "")
    # "Production runs 15.4" on a page about the database is not about a product that is at 1.2.
    if not (ours and theirs) or abs(ours[0] - theirs[0]) > 1:
        return None
    if ours[0] != theirs[0] and said.count(".") != (environment.ref or "").count("."):
        return None
    return names_version(said, environment.ref or "")


def _is_behind(said: str, environment: Environment) -> bool | None:
    """One that has moved past the version does not run it either, but nobody means that by "not yet"."""
    ours, theirs = version_key(said), version_key(environment.ref or "")
    return theirs < ours or (None if theirs > ours else False) if ours and theirs else None


def _any_agrees(answers: Iterable[bool | None]) -> bool | None:
    known = [answer for answer in answers if answer is not None]
    return any(known) if known else None
