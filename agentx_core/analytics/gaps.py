"""What is asked and not answered, with the rewordings of one question counted together."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import datetime
from functools import cache
from typing import TYPE_CHECKING

from agentx_core.analytics.lines import Row
from agentx_core.analytics.paraphrases import cluster_questions
from agentx_core.search.analysis import content_terms

if TYPE_CHECKING:
    from agentx_core.inference.encoders import StaticEmbedder

Terms = frozenset[str]

_LEAST_SHARED = 0.6


def is_rewording(one: Terms, other: Terms) -> bool:
    """One may add a few words to the other. A swapped word, or an added number or environment, differs."""
    fewer, more = sorted((one, other), key=len)
    has_digit = any(character.isdigit() for term in more - fewer for character in term)
    has_environment = not _stem_environments().isdisjoint(more - fewer)
    return fewer <= more and len(fewer) >= _LEAST_SHARED * len(more) and not (has_digit or has_environment)


@cache
def _stem_environments() -> Terms:
    return frozenset(content_terms("production staging preprod canary qa uat", "en"))


def find_gaps(asked: list[Row], embedder: "StaticEmbedder | None" = None) -> list[Row]:
    """`asked` has the rows of `asked.sql`, the most often unanswered first. So has the result.

    Rows are grouped by their terms. With an `embedder`, groups that are paraphrases are then merged.
    """
    answers = {frozenset(row["terms"]): row["answered_at"] for row in asked if row["answered_at"]}
    spread = Counter(term for row in asked for term in row["terms"])
    answered, leading = _Index(spread, answers), _Index(spread)
    groups: dict[Terms, list[Row]] = {}
    for row in filter(lambda row: row["askings"], asked):
        terms = frozenset(row["terms"])
        # The answer to a wider question need not hold the detail that this one adds.
        answered_at = max((answers[each] for each in answered.like(terms) if each >= terms), default=None)
        if askings := [asking for asking in row["askings"] if _is_open(asking, answered_at)]:
            if (leader := next(iter(leading.like(terms)), terms)) not in groups:
                leading.add(leader)
            groups.setdefault(leader, []).extend(askings)
    merged_groups = sorted(groups.values(), key=len, reverse=True)
    if embedder and len(merged_groups) > 1:
        clusters = cluster_questions([askings[0]["question"] for askings in merged_groups], embedder)
        merged_groups = [
            [asking for index in cluster for asking in merged_groups[index]] for cluster in clusters
        ]
    return sorted(map(_gap, merged_groups), key=lambda gap: (gap["times"], gap["last_asked"]), reverse=True)


def _is_open(asking: Row, answered_at: datetime | None) -> bool:
    """An unrated answer to a rewording does not close a wrong answer, since it may be the same one."""
    return answered_at is None or asking["at"] > answered_at or asking["reason"] == "wrong"


class _Index:
    """Finds rewordings without comparing every pair: the shorter one's rarest term is in the longer one."""

    def __init__(self, spread: Counter[str], known: Iterable[Terms] = ()) -> None:
        self._spread = spread
        self._by_any: defaultdict[str, list[Terms]] = defaultdict(list)
        self._by_rarest: defaultdict[str, list[Terms]] = defaultdict(list)
        for terms in known:
            self.add(terms)

    def add(self, terms: Terms) -> None:
        self._by_rarest[self._rarest(terms)].append(terms)
        for term in terms:
            self._by_any[term].append(terms)

    def like(self, terms: Terms) -> list[Terms]:
        longer = [each for each in self._by_any[self._rarest(terms)] if each >= terms]
        shorter = [each for term in sorted(terms) for each in self._by_rarest[term] if each < terms]
        return [each for each in (*longer, *shorter) if is_rewording(terms, each)]

    def _rarest(self, terms: Terms) -> str:
        return min(terms, key=lambda term: (self._spread[term], term), default="")


def _gap(askings: list[Row]) -> Row:
    askings = sorted(askings, key=lambda each: each["at"], reverse=True)
    wordings = [wording for wording, _ in Counter(each["question"] for each in askings).most_common()]
    latest = next((asking for asking in askings if asking["reason"] == "wrong"), askings[0])
    return {
        "question": wordings[0],
        "times": len(askings),
        "askers": sorted({each["who"] for each in askings}),
        "first_asked": askings[-1]["at"],
        "last_asked": askings[0]["at"],
        "confidence": askings[0]["confidence"],
        "gaps": askings[0]["gaps"],
        "wordings": wordings,
        "reason": latest["reason"],
        "answer_id": latest["id"],
        "notes": list(dict.fromkeys(asking["note"] for asking in askings if asking["note"])),
    }
