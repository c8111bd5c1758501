"""Where proposals are kept, one file each.

AgentX takes every file in `_proposals/` for a lesson, which its approval writes public into the shared store.
So pages and retirements wait in a folder that it does not open.
"""

import os
import random
import re
import string
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from agentx_core.errors import AgentxError
from agentx_core.files import locked, update, write_atomic
from agentx_core.secrets import mask, mask_json, refuse_secret
from agentx_core.text import one_line, timestamp
from agentx_core.wiki.documents import DamagedFile, misshapen, parsed, read_bytes, serialised
from agentx_core.wiki.folder import Wiki
from agentx_core.wiki.stores import agent_store
from agentx_core.wiki.versions import page_bytes
from agentx_core.wiki.writing import StoredPage
from agentx_models.pages import SHARED_STORE
from agentx_models.proposals import Article, Evidence, Proposal, ProposalKind, Replaces

EVERY_KIND: tuple[ProposalKind, ...] = ("lesson", "retirement", "page")

_FOLDERS = {"lesson": "_proposals", "retirement": "_page-proposals", "page": "_page-proposals"}
_ID = re.compile(r"[^\W_][\w.-]{0,200}")
_WAIT_SECONDS = 40


class NoSuchProposal(AgentxError):
    def __init__(self, id: str) -> None:
        super().__init__(
            f'There is no proposal "{one_line(id, 120)}".', "See `agentx wiki proposals list --all`."
        )


def read_proposals(
    wiki: Wiki, kinds: Collection[ProposalKind] = ("lesson", "retirement"), skipped: list[str] | None = None
) -> list[Proposal]:
    """The proposals of any status, oldest first. What is wrong with a damaged file is added to `skipped`."""
    found: list[Proposal] = []
    for file in _files(wiki, kinds):
        try:
            found += filter(None, [_read(file)])
        except DamagedFile as error:
            if skipped is not None:
                skipped.append(str(error))
    successors = {each.supersedes: each for each in found if each.supersedes}
    wanted = (_replaced(each, successors.get(each.id)) for each in found if each.kind in kinds)
    return sorted(wanted, key=lambda each: (each.created_at, each.id))


def waiting_pages(wiki: Wiki, agent: str) -> list[Proposal]:
    """The agent's page proposals that nobody has decided."""
    return [
        each for each in read_proposals(wiki, ["page"]) if (each.status, each.agent) == ("pending", agent)
    ]


def read_proposal(wiki: Wiki, id: str) -> Proposal:
    if (proposal := _read(_file_of(wiki, id))) is None:
        raise NoSuchProposal(id)
    others = read_proposals(wiki, ["page"]) if proposal.kind == "page" else []
    return _replaced(proposal, next((each for each in others if each.supersedes == id), None))


def propose(wiki: Wiki, article: Article, evidence: Evidence, *, kind: ProposalKind = "lesson") -> Proposal:
    """Put a lesson for the shared store, or the retirement of the one at `article.path`, up for review."""
    data = page_bytes(wiki, SHARED_STORE, article.path)
    if kind == "retirement" and data is None:
        raise AgentxError(f"There is no lesson at {article.path}.", "Check the path.")
    refuse_secret(
        "\n".join((article.title, article.content, *article.tags, *(article.related or ()))), "the lesson"
    )
    proposal = Proposal(id="", article=article, evidence=evidence, replaces=replaces_of(data), kind=kind)
    return save_proposal(wiki, proposal)


def save_proposal(wiki: Wiki, proposal: Proposal) -> Proposal:
    """Store it as a new proposal, under an id of its own."""
    now = timestamp()
    # An id shows up in lists and logs, so a restricted page's does not give its name away.
    named = proposal.article.path.removesuffix(".md") if proposal.access in (None, "public") else "page"
    slug = re.sub(r"[^a-z0-9]+", "-", named.lower())[:80].strip("-") or "page"
    folder = wiki.make_home() / _FOLDERS[proposal.kind]
    while True:
        ending = "".join(random.SystemRandom().choices(string.ascii_lowercase + string.digits, k=4))
        id = f"{now[:10]}-{slug}-{ending}"
        if not os.path.lexists(folder / f"{id}.json"):
            break
    evidence = Evidence.model_validate(masked_json(proposal.evidence))
    proposal = proposal.model_copy(update={"id": id, "created_at": now, "evidence": evidence})
    write_atomic(folder / f"{id}.json", serialised(proposal.to_json()))
    return proposal


@contextmanager
def holding(wiki: Wiki, id: str) -> Iterator[Proposal]:
    """The proposal as it is stored now. Nobody else decides it until the block ends."""
    with locked(_file_of(wiki, id).with_suffix(".deciding"), _WAIT_SECONDS):
        yield read_proposal(wiki, id)


def amend(wiki: Wiki, id: str, values: dict[str, str | None]) -> None:
    """Set these JSON keys of a proposal that is being held, and keep the rest as it is."""
    file = _file_of(wiki, id)

    def change(before: bytes | None) -> bytes:
        if before is None:
            raise NoSuchProposal(id)
        return serialised(parsed(file, before) | {key: value for key, value in values.items() if value})

    update(file, change)


def proposal_folder(wiki: Wiki, kind: ProposalKind) -> Path:
    """It need not exist yet."""
    return wiki.home / _FOLDERS[kind]


def store_of(proposal: Proposal) -> str:
    return agent_store(proposal.agent or "") if proposal.kind == "page" else SHARED_STORE


def replaces_of(data: bytes | None) -> Replaces | None:
    if data is None:
        return None
    page = StoredPage(data)
    return Replaces(last_updated=page.last_updated, content_hash=page.body_hash, title=mask(page.title))


def masked_json(record: Proposal | Evidence) -> dict[str, Any]:
    """A stamp stays as it is, since it is known again by its exact text."""
    return dict(mask_json(record.to_json(), keep=["stamp"]))


def _replaced(proposal: Proposal, successor: Proposal | None) -> Proposal:
    """Only the successor's file says so, which makes the replacement a single write."""
    if successor is None or proposal.status != "pending":
        return proposal
    why = f"Its text was carried into {successor.id}."
    values = {"status": "rejected", "decided_by": "absorb", "decided_at": successor.created_at, "reason": why}
    return proposal.model_copy(update=values)


def _files(wiki: Wiki, kinds: Collection[ProposalKind]) -> list[Path]:
    folders = {_FOLDERS[kind] for kind in kinds}
    return sorted(file for folder in folders for file in (wiki.home / folder).glob("[!.]*.json"))


def _file_of(wiki: Wiki, id: str) -> Path:
    if _ID.fullmatch(id):
        for folder in dict.fromkeys(_FOLDERS.values()):
            if os.path.isfile(file := wiki.home / folder / f"{id}.json"):
                return file
    raise NoSuchProposal(id)


def _read(file: Path) -> Proposal | None:
    if (data := read_bytes(file)) is None:
        return None
    try:
        proposal = Proposal.model_validate(parsed(file, data))
    except ValidationError as error:
        where = ".".join(map(str, error.errors()[0]["loc"])) or "its top level"
        raise misshapen(file, f"a proposal: look at {one_line(where, 80)}") from None
    if proposal.id != file.stem:
        raise misshapen(file, "named after its id")
    return proposal
