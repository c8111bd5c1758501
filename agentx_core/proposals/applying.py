"""From a proposal to a page. Absorb writes its pages this way too, without storing the proposal."""

import re
from collections.abc import Iterable

from agentx_core.errors import AgentxError, Conflict
from agentx_core.lessons.shelf import LESSON_OWNER
from agentx_core.proposals.store import store_of
from agentx_core.secrets import mask, refuse_secret
from agentx_core.text import one_line, printable, timestamp
from agentx_core.wiki.catalog import log_change
from agentx_core.wiki.folder import Wiki
from agentx_core.wiki.links import normal
from agentx_core.wiki.reading import JS_SPACE, split_lines
from agentx_core.wiki.versions import replace_page, retire_page
from agentx_core.wiki.writing import FOLDERS, StoredPage, new_page, readers_for, wikilinks, within
from agentx_models.proposals import Proposal

_OWN_HEADER = re.compile(r"(---|\+\+\+)[ \t]*\n\s*[\w-]+[ \t]*[:=]")


class PageChanged(Conflict):
    pass


def carry_out(wiki: Wiki, proposal: Proposal, *, force: bool = False) -> None:
    """Write the page, or retire it. Done a second time, it changes nothing. The catalog is the caller's."""
    store, path = store_of(proposal), proposal.article.path
    done: list[tuple[str, bytes]] = []

    def check(before: bytes | None) -> None:
        if not force and (change := change_since(proposal, before)):
            raise PageChanged(change)

    def retire(before: bytes) -> None:
        check(before)
        done.append(("retire", before))

    def write(before: bytes | None) -> bytes:
        if before is not None and is_applied(proposal, before):
            return before
        check(before)
        done.append(("update" if before else "create", after := page_after(proposal, before)))
        return after

    if proposal.kind == "retirement":
        retire_page(wiki, store, path, retire)
    else:
        replace_page(wiki, store, path, write)
    for action, data in done:
        log_change(wiki, store, action, path, public=StoredPage(data).access == "public")


def change_since(proposal: Proposal, now: bytes | None) -> str | None:
    """How the page differs from the one that the proposal was made for, as a sentence."""
    seen, path = proposal.replaces, proposal.article.path
    if now is None:
        return (
            f"{path} was removed after this was proposed." if seen and proposal.kind != "retirement" else None
        )
    if seen is None:
        return f"{path} was created after this was proposed."
    page = StoredPage(now)
    same = (
        seen.content_hash == page.body_hash if seen.content_hash else seen.last_updated == page.last_updated
    )
    return (
        None
        if same and seen.title in (None, mask(page.title))
        else f"{path} changed after this was proposed."
    )


def is_applied(proposal: Proposal, now: bytes) -> bool:
    """Whether the page is what approval leaves, as after an approval that was killed halfway."""
    page, article = StoredPage(now), proposal.article
    titled = proposal.kind == "page" or page.title == one_line(article.title)
    has_text = page.body == body_of(article.content, page.body)
    return (
        proposal.kind != "retirement" and titled and has_text and {*article.promoted_from} <= {*page.sources}
    )


def page_after(proposal: Proposal, before: bytes | None) -> bytes:
    """The page as approval would leave it. A page that exists keeps its owner and its readers."""
    article, today = proposal.article, timestamp()[:10]
    page = None if before is None else StoredPage(before)
    body = body_of(article.content, page.body if page else "")
    names = (article.title, *article.tags, *(article.related or ()), *(article.aliases or ()))
    refuse_secret("\n".join((body, *names)), "the page")
    if not body or not one_line(article.title) or _OWN_HEADER.match(body):
        raise AgentxError(
            "A page needs a title and a text, and the text may not start with a header.", "Correct it."
        )
    known = page.header.items if page else lambda key: list[str]()
    linked = wikilinks(body) if proposal.kind == "page" else []
    lists = {
        "related": _united(known("related"), [*(article.related or ()), *linked]),
        "tags": _united(known("tags"), article.tags),
        "sources": list(dict.fromkeys([*known("sources"), *article.promoted_from])),
        "aliases": _united(known("aliases"), article.aliases or ()),
    }
    naming = {"title": article.title, **({"type": article.type} if article.type in FOLDERS else {})}
    owner, access = proposal.agent or LESSON_OWNER, proposal.access or "public"
    if page is None:
        rights = {"owner": owner, "access": access, "shared_with": proposal.shared_with}
        return new_page({**naming, **lists, **rights, "created": today, "last_updated": today}, body)
    readers = readers_for(page.access, page.owner or owner, page.shared_with)
    if not within(readers, readers_for(access, owner, proposal.shared_with or ())):
        raise AgentxError(
            f"{article.path} now has readers who may not see this {access} text.",
            "Restrict the page again, or reject the proposal.",
        )
    values = {**(naming if proposal.kind == "lesson" else {}), **lists, "last_updated": today}
    return page.edited(article.path, values, body)


def body_of(content: str, before: str = "") -> str:
    """The text without characters that a reviewer could not see. Lines that the page has stay as they are."""
    kept = set(before.split("\n"))
    return "\n".join(line if line in kept else printable(line) for line in split_lines(content)).strip(
        JS_SPACE
    )


def _united(known: list[str], more: Iterable[str]) -> list[str]:
    seen = set(map(normal, known))
    added = {normal(name): one_line(name) for name in more if one_line(name) and normal(name) not in seen}
    return [*known, *added.values()]
