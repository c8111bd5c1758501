"""Mutations that keep enough of a format to get past its first check."""

import json
import re
from collections.abc import Iterator
from random import Random
from typing import Any

DATES = (
    *("0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59", "0001-01-01", "9999-12-31", "2026-02-30"),
    *("0001-01-01T00:00:00.000Z", "9999-12-31T23:59:59.999Z", "1969-12-31T23:59:59Z", "2026-10-01T10:00"),
)
NUMBERS = (0, -1, 0.5, 2**31, 2**63, -(2**63) - 1, 10**30, 10**400, 1e308, float("nan"), float("inf"))
TEXTS = (
    *("", " ", "\0", "a\0b", "\ud800", "a\udcffb", "\n", "a\r\nb", "\x1b[2J", "\u2028", "\x85", "İß", "²"),
    *("٣", "..", "../x", "a/b", "*", "%s{0}", "[/b]", "\\", "'\"", "<script>", "9" * 5000, "é" * 300),
    *("http://[", "-1", "1e999", "nan", "null", "\U0010ffff"),
)
SHAPES: tuple[Any, ...] = (None, True, False, [], {}, [None], [[]], [{}], {"": None}, {"\ud800": 1}, [1])
PIECES = (
    *("---\n", "+++\n", "\n\n", "\n    ", "\t", "\r", "```", "~~~\n", "# ", "> ", "- ", "1. ", "|", "|-|\n"),
    *("[", "]", "[[", "]]", "](", ")", "![", "]: ", "[^", "<", ">", "<!--", "-->", "%%", "*", "_", "`", "~~"),
    *("&#0;", "&#xD800;", "%00", "%ff", "\\ud800", "\\0", "&a ", "*a", "!!", "!!! note\n", ":::", "{", "}"),
    *("javascript:", "https://", "://", "@", "#", "#12", "!7", "v1.2", ": ", " = ", '"', ", ", ". ", " and "),
    *("password=", "token: ", "Bearer ", "\ufeff", "\u200b", "\u0301", "漢", "0"),
)

_FIELD = re.compile(r"(?m)^([ \t]*[\w.-]+ ?[:=] ).*$")
_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:T[\d:.]+Z)?")
_MIXED = "\ud83d\0\x1b[2J\n[/b]"
_DEEP = "\0deep"


def mutated(data: bytes, random: Random) -> bytes:
    text = data.decode(errors="surrogateescape")
    try:
        records = [json.loads(text)]
    except (ValueError, RecursionError):
        try:
            records = [json.loads(line) for line in text.split("\n") if line.strip()]
        except (ValueError, RecursionError):
            records = []
    changed = _in_json(records, random) if records else _in_text(text, random)
    return changed.encode(errors="ignore")


def pumped(data: bytes, random: Random, size: int) -> bytes:
    """With one short piece repeated, which shows time that grows faster than the input."""
    at = random.randint(0, len(data))
    piece = data[at : at + random.randint(1, 12)]
    if not piece or random.random() < 0.5:
        piece = "".join(random.choices((*PIECES, " ", "a", "\n"), k=random.randint(1, 2))).encode()
    return data[:at] + piece * (size // len(piece)) + data[at:]


def _in_json(records: list[Any], random: Random) -> str:
    places = list(_places(records))
    holder, key = random.choice(places)
    value, roll = holder[key], random.random()
    if random.random() < 0.5:
        _all_of_a_kind(places, random)
    elif roll < 0.08:
        del holder[key]
    elif roll < 0.12 and isinstance(holder, list):
        holder.insert(random.randrange(len(holder)), value)
    elif roll < 0.16 and isinstance(holder, dict):
        holder[random.choice(TEXTS)] = value
    elif roll < 0.18:
        holder[key] = _DEEP
    else:
        holder[key] = _like(value, random) if roll < 0.7 else random.choice((*SHAPES, *NUMBERS, *TEXTS[:6]))
    depth = random.choice((70, 300, 900, 3000))
    written = "".join(json.dumps(record) + "\n" for record in records)
    return written.replace(json.dumps(_DEEP), "[" * depth + "]" * depth)


def _all_of_a_kind(places: list[tuple[Any, Any]], random: Random) -> None:
    """Many dates, numbers, sentences or names at once. The commands are too slow to try each alone."""
    kind, share = random.choice(("date", "number", "sentence", "word")), random.choice((0.15, 0.5, 1))
    odd = random.choice({"date": DATES, "number": NUMBERS}.get(kind) or random.choice((TEXTS, (_MIXED,))))
    for holder, key in places:
        if _kind(value := holder[key]) == kind and random.random() < share / (5 if kind == "word" else 1):
            holder[key] = odd if kind in ("date", "number") else value + odd


def _kind(value: Any) -> str | None:
    if isinstance(value, str):
        return "date" if _DATE.fullmatch(value) else "sentence" if " " in value else "word"
    return "number" if type(value) in (int, float) else None


def _like(value: Any, random: Random) -> Any:
    """An odd value of the same type."""
    if isinstance(value, int | float):
        return random.choice(NUMBERS)
    if not isinstance(value, str):
        return random.choice(SHAPES)
    if _DATE.fullmatch(value) and random.random() < 0.7:
        return random.choice(DATES)
    if value.isdecimal():
        return str(random.choice(NUMBERS))
    return random.choice(TEXTS) if random.random() < 0.5 else _in_text(value, random)


def _places(holder: Any, depth: int = 0) -> Iterator[tuple[Any, Any]]:
    if isinstance(holder, dict | list) and depth < 16:
        for key in holder if isinstance(holder, dict) else range(len(holder)):
            yield holder, key
            yield from _places(holder[key], depth + 1)


def _in_text(text: str, random: Random) -> str:
    if random.random() < 0.1:
        return _DATE.sub(random.choice(DATES), text)
    if (fields := list(_FIELD.finditer(text))) and random.random() < 0.4:
        field, odd = random.choice(fields), random.choice(random.choice((DATES, NUMBERS, TEXTS, SHAPES)))
        written = random.choice((str(odd), json.dumps(odd), json.dumps([odd])))
        return text[: field.end(1)] + written + text[field.end() :]
    at = random.choice((random.randint(0, len(text)), text.rfind("\n", 0, random.randint(0, len(text))) + 1))
    return text[:at] + random.choice(random.choice((PIECES, TEXTS))) + text[at:]
