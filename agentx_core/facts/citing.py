"""A fact as a citation: its lines in the ledger as stored."""

import json
import re
from contextlib import suppress
from typing import NamedTuple

from agentx_core.facts.screening import screened
from agentx_core.facts.volatility import freshness_of
from agentx_core.text import one_line
from agentx_models.facts import CheckedFact, CitedFact, EarlierValue

_STRING = r'"(?:[^"\\]|\\.)*"'
_VALUE = re.compile(rf'"value"[ \t]*:[ \t]*(?P<value>{_STRING}|[-+.\deE]+)|(?P<alone>{_STRING})')
_MOST_BRACES = 200


class Place(NamedTuple):
    line_start: int
    line_end: int
    quote: str
    """The value, as the file has it."""
    value_line: int


def place_of(fact: CheckedFact, text: str) -> Place | None:
    """Where its record stands in the ledger's text, however that is laid out."""
    written = json.dumps(fact.id, ensure_ascii=False)
    for found in re.finditer(rf'"id"\s*:\s*{re.escape(written)}', text):
        if span := _record_around(text, found.start(), fact):
            for value in _VALUE.finditer(text, *span):
                if str(json.loads(value["value"] or value["alone"])) == fact.value and (
                    value["value"] or text[: value.start()].rstrip().endswith(":")
                ):
                    first = _breaks(text, 0, span[0]) + 1
                    last, line = (first + _breaks(text, span[0], end) for end in (span[1], value.start()))
                    return Place(first, last, value[0], line)
    return None


def _record_around(text: str, position: int, fact: CheckedFact) -> tuple[int, int] | None:
    start = position
    for _ in range(_MOST_BRACES):
        if (start := text.rfind("{", 0, start)) < 0:
            break
        with suppress(ValueError, RecursionError):
            record, end = json.JSONDecoder().raw_decode(text, start)
            if end > position:
                is_it = (record.get("id"), str(record.get("value"))) == (fact.id, fact.value)
                return (start, end) if is_it else None
    return None


def _breaks(text: str, start: int, end: int) -> int:
    return text.count("\n", start, end) + text.count("\r", start, end) - text.count("\r\n", start, end)


def cited(fact: CheckedFact, open_question: str | None = None) -> CitedFact:
    shown = screened(fact)
    return CitedFact(
        id=one_line(shown.id),
        subject=one_line(shown.subject),
        attribute=one_line(shown.attribute),
        value=one_line(shown.value),
        source=one_line(shown.source),
        verified_at=shown.verified_at,
        verified_by=one_line(shown.verified_by),
        confirmed_by=shown.confirmed_by,
        freshness=freshness_of(fact),
        open_question=open_question,
        history=tuple(
            EarlierValue(
                value=one_line(old.value),
                source=one_line(old.source),
                verified_at=old.verified_at,
                verified_by=one_line(old.verified_by),
            )
            for old in shown.history or ()
        ),
    )
