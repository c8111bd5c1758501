"""Repairs in the review queue."""

import hashlib
import re
from collections.abc import Iterator, Sequence

from agentx_core.errors import Conflict
from agentx_core.review.damage import errors_of
from agentx_core.review.deciding import AlreadyDecided, diff_of
from agentx_core.secrets import refuse_secret
from agentx_core.text import one_line, printable
from agentx_core.verify.locator import Locator
from agentx_core.verify.splicing import splice
from agentx_core.verify.store import holding, read_repair, read_repairs, write_repair
from agentx_core.wiki.access import viewer_for
from agentx_core.wiki.folder import Wiki
from agentx_core.wiki.reading import split_lines
from agentx_core.wiki.stores import agent_of, split_key
from agentx_core.wiki.versions import is_copy, page_bytes, replace_page
from agentx_models.pages import Page, Viewer
from agentx_models.review import Decision, ReviewItem
from agentx_models.verify import Attempt, Repair

_OPERATOR = Viewer(operator=True, is_person=True)
_CONTEXT_LINES = 3
_HUNK = re.compile(r"^@@ -(\d+)(\S*) \+(\d+)", re.M)
_AGAIN = "Run `agentx wiki verify --propose` for a new repair"


def items(wiki: Wiki, *, everything: bool = False) -> list[ReviewItem]:
    """An agent sees only those of pages that it may read. A withdrawn one is listed as rejected."""
    viewer = viewer_for(wiki.workspace) if wiki.workspace.env.agent_id else _OPERATOR
    repairs = [each for each in read_repairs(wiki) if everything or each.status == "pending"]
    locators = {key: locator_for(wiki, key, repairs, viewer) for key in {each.key for each in repairs}}
    return [
        _item(wiki, each, locators[each.key]) for each in repairs if viewer.operator or locators[each.key]
    ]


def damage(wiki: Wiki) -> list[str]:
    skipped: list[str] = []
    return errors_of(lambda: read_repairs(wiki, skipped)) + skipped


def approve(wiki: Wiki, item: ReviewItem, decision: Decision) -> str:
    with holding(wiki):
        repair = read_repair(wiki, item.id)
        if repair.status == "pending" and finish_if_written(wiki, repair):
            return f"Repaired {_name(wiki, repair)}:{repair.line}."
        _require_pending(repair)
        new = repair.after if decision.text is None else _typed(decision.text)

        def change(data: bytes | None) -> bytes:
            nonlocal repair
            locator = locator_for(wiki, repair.key, [repair])
            if data is None or locator is None:
                raise Conflict(f"{_name(wiki, repair)} is gone, or cannot be read.", "Reject the repair.")
            line = locator.place(repair) or _forced_place(wiki, repair, locator, decision.force)
            after = splice(data, line, locator.page.lines[line - 1 : line - 1 + len(repair.before)], new)
            attempt = Attempt(
                lines=new, digest=_digest(after), by=decision.by, at=decision.at, reason=decision.reason
            )
            repair = repair.model_copy(update={"line": line, "attempt": attempt})
            write_repair(wiki, repair)
            return after

        replace_page(wiki, *split_key(repair.key), change)
        _finish(wiki, repair)
    return f"Repaired {_name(wiki, repair)}:{repair.line}."


def reject(wiki: Wiki, item: ReviewItem, decision: Decision) -> str:
    with holding(wiki):
        repair = read_repair(wiki, item.id)
        if repair.status == "pending" and finish_if_written(wiki, repair):
            repair = read_repair(wiki, item.id)
        _require_pending(repair)
        write_repair(wiki, decided(repair, "rejected", decision.by, decision.at, decision.reason))
    return f"Rejected the repair of {_name(wiki, repair)}:{repair.line}, until its source changes again."


def decided(repair: Repair, status: str, by: str, at: str, reason: str | None) -> Repair:
    changes = {"status": status, "decided_by": by, "decided_at": at, "reason": reason, "attempt": None}
    return repair.model_copy(update=changes)


def finish_if_written(wiki: Wiki, repair: Repair) -> bool:
    """Record an approval that wrote its page and was then killed. Call it while `holding` the repair."""
    if not repair.attempt or not (locator := locator_for(wiki, repair.key, [repair])):
        return False
    is_as_written = _digest(page_bytes(wiki, *split_key(repair.key)) or b"") == repair.attempt.digest
    if is_as_written or (locator.occurrences(repair.attempt.lines) and not locator.place(repair)):
        _finish(wiki, repair)
        return True
    return False


def can_be_placed(wiki: Wiki, id: str) -> bool:
    """Whether force would find lines to put the repair in."""
    repair = read_repair(wiki, id)
    locator = locator_for(wiki, repair.key, [repair])
    return bool(locator and locator.likeliest(repair)) and not is_copy(wiki, split_key(repair.key)[0])


def locator_for(
    wiki: Wiki, key: str, repairs: Sequence[Repair], viewer: Viewer = _OPERATOR
) -> Locator | None:
    page = wiki.open(key, viewer)
    listed = {each.repo: each for repair in repairs if repair.key == key for each in repair.repositories}
    return Locator(page, list(listed.values())) if page else None


def _finish(wiki: Wiki, repair: Repair) -> None:
    attempt = repair.attempt
    assert attempt
    written = repair.model_copy(update={"after": attempt.lines})
    write_repair(wiki, decided(written, "approved", attempt.by, attempt.at, attempt.reason))


def _require_pending(repair: Repair) -> None:
    if repair.status != "pending":
        raise AlreadyDecided(repair.id, repair.status, repair.decided_by)


def _typed(text: str) -> tuple[str, ...]:
    """No text at all removes the lines."""
    refuse_secret(text, "the new text")
    return tuple(map(printable, split_lines(text)))


def _forced_place(wiki: Wiki, repair: Repair, locator: Locator, force: bool) -> int:
    name, line = _name(wiki, repair), locator.likeliest(repair)
    if line and force:
        return line
    if not line:
        raise Conflict(f"The line that {repair.id} repairs is no longer in {name}.", "Reject the repair.")
    raise Conflict(
        f"{name}:{line} changed after this repair was proposed.",
        f"{_AGAIN}, or approve with --force to make this change:\n{_diff(locator.page, line, repair, name)}",
    )


def _item(wiki: Wiki, repair: Repair, locator: Locator | None) -> ReviewItem:
    name, (store, _) = _name(wiki, repair), split_key(repair.key)
    line, conflict = None, None
    if repair.status == "pending":
        line = locator.place(repair) if locator else None
        if locator is None:
            conflict = f"{name} is gone, or cannot be read."
        elif is_copy(wiki, store):
            conflict = f"{name} is a read-only copy from another node."
        elif line is None:
            conflict, line = "The line changed after this repair was proposed.", locator.likeliest(repair)
    as_proposed = diff_of("\n".join(repair.before), "\n".join(repair.after), name)
    return ReviewItem(
        id=repair.id,
        kind="repair",
        status="rejected" if repair.status == "withdrawn" else repair.status,
        title=f"{name}:{line or repair.line}: {one_line(repair.basis[0].page_says, 100)}",
        agent=agent_of(store),
        created_at=repair.created_at,
        target=name,
        text="\n".join(repair.after),
        evidence=tuple(dict.fromkeys(_evidence(repair))),
        diff=_diff(locator.page, line, repair, name) if locator and line else as_proposed,
        conflict=conflict,
        decided_by=repair.decided_by,
        decided_at=repair.decided_at,
        reason=repair.reason,
    )


def _evidence(repair: Repair) -> Iterator[str]:
    for basis in repair.basis:
        yield f"{basis.source_says} (read {repair.created_at[:10]}){f' {basis.url}' if basis.url else ''}"
        if basis.found_by == "model":
            yield "The rules found this line unclear, so what it claims is a model's reading."
    if repair.met_by_query:
        yield "A query met this line and found it out of date."


def _diff(page: Page, line: int, repair: Repair, name: str) -> str:
    after = (*page.lines[: line - 1], *repair.after, *page.lines[line - 1 + len(repair.before) :])
    # Only the surroundings are compared, and the hunks are then given the file's line numbers.
    start, end = max(line - 1 - _CONTEXT_LINES, 0), line - 1 + _CONTEXT_LINES
    old, new = page.lines[start : end + len(repair.before)], after[start : end + len(repair.after)]
    return _HUNK.sub(
        lambda hunk: f"@@ -{int(hunk[1]) + start}{hunk[2]} +{int(hunk[3]) + start}",
        diff_of("\n".join(old) + "\n", "\n".join(new) + "\n", name),
    )


def _name(wiki: Wiki, repair: Repair) -> str:
    return one_line(wiki.cite(*split_key(repair.key), Viewer()))


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
