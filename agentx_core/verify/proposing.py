"""Bringing the waiting repairs in line with what a run found: new ones, kept ones and withdrawn ones."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence

from agentx_core.text import timestamp
from agentx_core.verify.checking import WikiCheck
from agentx_core.verify.current_state import state_of
from agentx_core.verify.facts import SIGNATURE
from agentx_core.verify.judging import Judged, contradicted
from agentx_core.verify.locator import Locator
from agentx_core.verify.repairing import repaired_lines
from agentx_core.verify.review import decided, finish_if_written
from agentx_core.verify.scanning import covers
from agentx_core.verify.store import (
    holding,
    is_stored,
    new_id,
    read_repair,
    read_repairs,
    stored_ids,
    write_repair,
)
from agentx_core.wiki.formats.file_types import is_native_page
from agentx_core.wiki.stores import split_key
from agentx_core.wiki.versions import is_copy
from agentx_models.reads import Read
from agentx_models.verify import Basis, Repair


class Proposer:
    def __init__(self, check: WikiCheck, met: Collection[tuple[str, int]] = ()) -> None:
        self._check, self._wiki, self._met = check, check.wiki, met
        self._ids = set(stored_ids(self._wiki))
        self._stored: dict[str, list[Repair]] = defaultdict(list)
        for repair in read_repairs(self._wiki, check.warnings):
            self._stored[repair.key].append(repair)
        self.proposed: list[str] = []
        self.withdrawn: list[str] = []

    def reads(self) -> list[Read]:
        """What lines that queries met, and then waiting repairs, rest on."""
        scan = self._check.scan
        met = (
            each.read
            for page in scan.pages
            for each in page.statements
            if (page.page.key, each.line) in self._met and not each.problem
        )
        repairs = (each for key in sorted(scan.opened & self._stored.keys()) for each in self._stored[key])
        return [*met, *(basis.read for each in repairs if each.status == "pending" for basis in each.basis)]

    def propose(self) -> None:
        stale = {page.page.key: (page.page, contradicted(judged)) for page, judged in self._check.verdicts}
        for key in sorted({*self._stored, *(key for key, (_, found) in stale.items() if found)}):
            if key in self._check.scan.opened:
                page, found = stale.get(key) or (self._wiki.open(key, self._check.viewer), [])
                if page:
                    self._on_page(Locator(page, self._check.listed), found)
            elif self._is_gone(key):
                for repair in self._stored[key]:
                    self._withdraw(repair, "the page is gone")

    def _on_page(self, locator: Locator, stale: list[Judged]) -> None:
        stored = [self._refreshed(each) for each in self._stored[locator.page.key]]
        waiting = [each for each in stored if each.status == "pending"]
        for group in _sharing_lines(stale):
            if is_copy(self._wiki, locator.page.store):
                self._tell(locator, group, note="the page is a read-only copy from another node")
                continue
            if not is_native_page(locator.page.path):
                self._tell(locator, group, note="only Markdown files in the wiki's directory are repaired")
                continue
            held = self._held(locator, group, stored, waiting)
            if not (group := [each for each in group if each not in held]):
                continue
            if same := self._waiting_for(locator, group, waiting):
                waiting.remove(same)
                self._follow(locator, same, _lines_of(group))
                self._tell(locator, group, same.id)
            else:
                self._add(locator, group)
        for repair in waiting:
            # A source that was not read, or a model that is away, has not said that the line is right.
            is_doubted = any(
                basis.found_by == "model" or self._state(basis) is None for basis in repair.basis
            )
            if not locator.places(repair):
                self._withdraw(repair, "the line has changed")
            elif not is_doubted:
                self._withdraw(repair, "the line is no longer stale in that way")

    def _refreshed(self, repair: Repair) -> Repair:
        """What the source has overtaken neither waits any longer nor holds a new proposal back."""
        if repair.status == "pending" and repair.attempt:
            with holding(self._wiki):
                now = read_repair(self._wiki, repair.id)
                if now.status == "pending":
                    finish_if_written(self._wiki, now)
                repair = read_repair(self._wiki, repair.id)
        if repair.lapsed or all(self._state(basis) in (None, basis.state) for basis in repair.basis):
            return repair
        if repair.status == "pending":
            return self._withdraw(repair, "the source has changed again")
        return self._change(repair, lambda now: now.model_copy(update={"lapsed": True}))

    def _held(
        self, locator: Locator, group: list[Judged], stored: list[Repair], waiting: list[Repair]
    ) -> list[Judged]:
        """The statements that a person has chosen to keep: by a rejection, or by undoing an approval."""
        held = []
        for each in group:
            mine = _identity(_basis(each))
            if any(mine in _identities(repair) for repair in waiting if _is_at(locator, repair, each)):
                continue
            for repair in stored:
                if repair.lapsed or mine not in _identities(repair):
                    continue
                if repair.status == "rejected":
                    note = f"{repair.id} was rejected, and the source has not changed since"
                elif repair.status == "approved" and not locator.occurrences(repair.after):
                    note = f"{repair.id} repaired it, and the old words were put back"
                else:
                    continue
                self._tell(locator, [each], note=note)
                held.append(each)
                break
        return held

    def _waiting_for(self, locator: Locator, group: list[Judged], waiting: list[Repair]) -> Repair | None:
        mine, lines = {_identity(_basis(each)) for each in group}, _lines_of(group)
        fitting = (each for each in waiting if mine <= _identities(each) and _start(locator, each, lines))
        return min(fitting, key=lambda each: abs(each.line - lines.start), default=None)

    def _follow(self, locator: Locator, repair: Repair, lines: range) -> None:
        now = {"line": _start(locator, repair, lines), "twins": max(len(locator.places(repair)), 1)}
        if now != {"line": repair.line, "twins": repair.twins}:
            self._change(repair, lambda stored: stored.model_copy(update=now))

    def _add(self, locator: Locator, group: list[Judged]) -> None:
        page, lines, check = locator.page, _lines_of(group), self._check
        if not (after := repaired_lines(page, group, check.readings.facts, check.listed)):
            self._tell(locator, group, note="no edit was found that verifies as fresh; correct it by hand")
            return
        before, basis = page.lines[lines.start - 1 : lines.stop - 1], tuple(dict.fromkeys(map(_basis, group)))
        repair = Repair(
            id=new_id((page.key, before, [_identity(each) for each in basis]), self._ids),
            key=page.key,
            line=lines.start,
            before=before,
            after=after,
            basis=basis,
            repositories=check.listed,
            met_by_query=any((page.key, line) in self._met for line in lines),
            created_at=timestamp(),
        )
        self._ids.add(repair.id)
        with holding(self._wiki):
            if not is_stored(self._wiki, repair.id):
                write_repair(
                    self._wiki, repair.model_copy(update={"twins": max(len(locator.places(repair)), 1)})
                )
                self.proposed.append(repair.id)
        self._tell(locator, group, repair.id)

    def _withdraw(self, repair: Repair, why: str) -> Repair:
        def withdrawn(now: Repair) -> Repair:
            if now.status != "pending":
                return now
            self.withdrawn.append(now.id)
            return decided(now, "withdrawn", SIGNATURE, timestamp(), f"Withdrawn: {why}.")

        return self._change(repair, withdrawn) if repair.status == "pending" else repair

    def _change(self, repair: Repair, change: Callable[[Repair], Repair]) -> Repair:
        """A person may have decided it since it was read."""
        with holding(self._wiki):
            now = read_repair(self._wiki, repair.id)
            if (changed := change(now)) != now:
                write_repair(self._wiki, changed)
        return changed

    def _state(self, basis: Basis) -> str | None:
        facts = self._check.readings.facts(basis.read)
        return state_of(facts[0], basis.aspect, basis.place) if facts else None

    def _is_gone(self, key: str) -> bool:
        store, path = split_key(key)
        folder = self._wiki.store_dir(store)
        return not self._wiki.file(key) and covers(self._check.paths, (folder or self._wiki.home) / path)

    def _tell(
        self, locator: Locator, group: list[Judged], id: str | None = None, note: str | None = None
    ) -> None:
        self._check.outcomes |= {(locator.page.key, each.statement): (id, note) for each in group}


def _sharing_lines(stale: Sequence[Judged]) -> list[list[Judged]]:
    """Sentences that share a line get one repair, since approving one of two would void the other."""
    groups: list[list[Judged]] = []
    for each in sorted(stale, key=lambda each: each.statement.sentence.line_start):
        if not groups or each.statement.sentence.line_start not in _lines_of(groups[-1]):
            groups.append([])
        groups[-1].append(each)
    return groups


def _lines_of(group: Sequence[Judged]) -> range:
    sentences = [each.statement.sentence for each in group]
    return range(sentences[0].line_start, max(each.line_end for each in sentences) + 1)


def _start(locator: Locator, repair: Repair, lines: range) -> int | None:
    """Where the repair's own lines begin, if they take in these."""
    starts = range(max(lines.stop - len(repair.before), 1), lines.start + 1)
    page = locator.page
    return next(
        (at for at in starts if page.lines[at - 1 : at - 1 + len(repair.before)] == repair.before), None
    )


def _is_at(locator: Locator, repair: Repair, stale: Judged) -> bool:
    """Of several lines that read the same, a repair is about the nearest only."""
    start = _start(locator, repair, _lines_of([stale]))
    return start is not None and (repair.twins == 1 or start == locator.place(repair))


def _basis(stale: Judged) -> Basis:
    said, fact = stale.statement, stale.fact
    assert fact
    return Basis(
        page_says=stale.page_says,
        read=said.read,
        aspect=said.aspect,
        place=said.place,
        state=state_of(fact, said.aspect, said.place) or "",
        source_says=fact.line,
        url=fact.url,
        found_by=stale.found_by,
    )


def _identity(basis: Basis) -> tuple[object, ...]:
    return basis.page_says, basis.read.repo, basis.read.number, basis.aspect, basis.place, basis.state


def _identities(repair: Repair) -> set[tuple[object, ...]]:
    return set(map(_identity, repair.basis))
