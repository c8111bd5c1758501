"""Choosing the repository that a text means. Where several fit, that is said, not guessed."""

import re
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import urlsplit

from agentx_core.rules.references import Reference
from agentx_models.reads import Repository

_PATH = r"(?P<repo>[A-Za-z0-9][\w.-]*+(?:/[\w.-]*[\w-])++)"
_PATH_AFTER = re.compile(
    rf"[*_)]*\s+(?:in|of|on|from|at)\s+(?:the\s+)?(?:repo(?:sitory)?\s+)?[`*_]*{_PATH}", re.A
)
_DECLARED = re.compile(
    rf"\b[Rr]epo(?:sitory)?(?:[*_]*:[*_]*| is)\s+[`*_\"<]*(?:https?://[^/\s]+/)?{_PATH}", re.A
)
_OTHER_TRACKER = re.compile(
    r"\b(upstream|vendor|zendesk|jira|linear|freshdesk|intercom|sentry|pagerduty|helpdesk|support)(?:'s)? $",
    re.I,
)
_NOT_A_REPOSITORY = re.compile(
    r"\.\w{1,4}$|^(?:ci/cd|qa/\w+|dev/\w+|\w+/(?:staging|prod\w*))$|^[\d/]+$", re.I
)


class Choice(NamedTuple):
    """A listed repository; or, with `problem`, why there is none."""

    repo: str | None
    problem: str | None = None


def choose_for(
    reference: Reference, sentence: str, context: Sequence[str], listed: Sequence[Repository]
) -> Choice:
    """The repository of a reference found in `sentence`. `context` is more text to go by, nearest first."""
    if reference.url:
        linked = [item for item in listed if _address(item.web_url) == _address(reference.url)]
        return (
            Choice(linked[0].repo)
            if linked
            else _unlisted(urlsplit(reference.url).path.strip("/"), reference.url)
        )
    after = _PATH_AFTER.match(sentence, reference.end)
    written = reference.repo or (after["repo"] if after else None)
    if written:
        if named := [item for item in listed if f"/{item.repo.lower()}".endswith(f"/{written.lower()}")]:
            exact = [item for item in named if item.repo.lower() == written.lower()]
            return _narrow(exact or named, context)
        if reference.repo or not _NOT_A_REPOSITORY.search(written):
            return _unlisted(written, written)
    if owner := _OTHER_TRACKER.search(sentence[max(0, reference.start - 40) : reference.start]):
        return Choice(None, f"it is a number of another tracker ({owner[1]})")
    if (other := _declared(context, listed)) and not named_in(sentence, listed):
        return _unlisted(other, other)
    on_gitlab = [item for item in listed if item.host == "gitlab"] if reference.sigil == "!" else []
    return _narrow(on_gitlab or listed, [sentence, *context])


def choose(context: Sequence[str], listed: Sequence[Repository]) -> Choice:
    """The repository that a text about releases or deploys means."""
    if (other := _declared(context, listed)) and not named_in(context[0], listed):
        return _unlisted(other, other)
    return _narrow(listed, context)


def named_in(text: str, listed: Sequence[Repository]) -> list[Repository]:
    """Those that the text names in full, else those that it names by their last part."""
    in_full = [item for item in listed if _mentions(text, item.repo)]
    return in_full or [item for item in listed if _mentions(text, item.repo.rpartition("/")[2])]


def is_on_gitlab(repo: str | None, listed: Sequence[Repository]) -> bool:
    return any(item.repo == repo and item.host == "gitlab" for item in listed)


def describes(product: str, listed: Sequence[Repository]) -> bool:
    """Whether the words name a listed repository, or the product in general, and not some other tool."""
    if product in (
        "app",
        "application",
        "service",
        "project",
        "product",
        "repo",
        "repository",
        "this project",
    ):
        return True
    return any(
        product.split()[0]
        in (item.repo.lower(), *re.split(r"[\W_]", f"{item.repo} {item.about or ''}".lower()))
        for item in listed
    ) or bool(named_in(product, listed))


def digest(text: str, listed: Sequence[Repository]) -> str:
    """The few words of a long text that bear on the choice, so that it is searched once."""
    names = [item.repo for item in listed if _mentions(text, item.repo)]
    last_parts = [part for item in listed if _mentions(text, part := item.repo.rpartition("/")[2])]
    declared = _DECLARED.search(text)
    return " ; ".join([*names, *last_parts, declared[0] if declared else ""])


def _narrow(candidates: Sequence[Repository], context: Sequence[str]) -> Choice:
    for text in context:
        if len(candidates) > 1:
            candidates = named_in(text, candidates) or candidates
    if len(candidates) == 1:
        return Choice(candidates[0].repo)
    if not candidates:
        return Choice(None, "no repository is listed in wiki.query.live.sources")
    names = [item.repo for item in candidates]
    choices = " or ".join(names) if len(names) <= 4 else f"any of {len(names)} repositories"
    return Choice(None, f"it could be in {choices}; name the repository")


def _declared(context: Sequence[str], listed: Sequence[Repository]) -> str | None:
    """The repository that the text says it is about, when it names none of the listed ones in full."""
    for text in context:
        if any(_mentions(text, item.repo) for item in listed):
            return None
        if (found := _DECLARED.search(text)) and not _NOT_A_REPOSITORY.search(found["repo"]):
            return found["repo"]
    return None


def _mentions(text: str, name: str) -> bool:
    words = re.escape(name).replace(r"\-", "[- ]") if "/" not in name else re.escape(name)
    return re.search(rf"(?<![\w-]){words}(?![\w-])", text, re.I) is not None


def _unlisted(repo: str, shown: str) -> Choice:
    return Choice(repo, f"{shown} is not listed in wiki.query.live.sources")


def _address(url: str) -> str:
    return url.lower().partition("://")[2].removeprefix("www.").rstrip("/")
