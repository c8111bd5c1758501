"""Changing some rows of a file. The others, and every comment and unknown key, stay as they are."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from agentx_core.errors import Conflict
from agentx_core.files import decode, encode_like, update
from agentx_core.knowledge.blocks import Block, load, split
from agentx_core.knowledge.merging import screened
from agentx_core.knowledge.rows import parse_block, render_fact, render_facts, row_of
from agentx_models.knowledge import EntityFact

Change = tuple[EntityFact | None, EntityFact]
"""A row as it was read, or None for a new one; and what it becomes."""

_ID = re.compile(r"""(?m)^[ \t]*id[ \t]*=[ \t]*["']([\w-]+)""")


def save(path: Path, changes: Sequence[Change]) -> None:
    """All of the changes in one step. The caller has just read the file, so it is known to parse."""
    if changes := [(old, new) for old, new in changes if old is None or row_of(old) != row_of(new)]:
        update(path, lambda before: _saved(before or b"", path, changes))


def _saved(before: bytes, path: Path, changes: Sequence[Change]) -> bytes:
    text = decode(before)
    newline = "\r\n" if "\r\n" in text else "\n"
    head, *rows = split(text.replace("\r\n", "\n"))
    if "fact" in load(head.text, str(path)):
        head, rows = _spelled_out(head, path)
    for old, new in changes:
        if old:
            at = _place_of(old, rows, path)
            rows[at] = rows[at]._replace(text=_changed(rows[at].text, old, new))
    pieces = [head.text, *(row.comment + row.text for row in rows)]
    for fact in (new for old, new in changes if old is None):
        at = bisect_left(pieces, fact.id, lo=1, key=_id_in)
        if earlier := pieces[at - 1].rstrip("\n"):
            pieces[at - 1] = earlier + "\n\n"
        pieces.insert(at, render_fact(fact) + "\n" * (at < len(pieces)))
    return encode_like(before, "".join(pieces).replace("\n", newline))


def _place_of(old: EntityFact, rows: list[Block], path: Path) -> int:
    for at, row in enumerate(rows):
        if row.line == old.line_start:
            (found,) = parse_block(row, str(path), old.origin)
            if row_of(screened(found)) == row_of(old):
                return at
    raise Conflict(f"{path} changed while it was being updated.", "Run the command again.")


def _changed(text: str, old: EntityFact, new: EntityFact) -> str:
    import tomlkit

    body = text.rstrip("\n")
    document: Any = tomlkit.parse(body + "\n")
    row, before, after = document["fact"][0], row_of(old), row_of(new)
    for key in before.keys() - after.keys():
        row.pop(key, None)
    for key, value in after.items():
        if value != before.get(key) or (key == "id" and key not in row):
            row[key] = list(value) if isinstance(value, tuple) else value
    return tomlkit.dumps(document).rstrip("\n") + (text[len(body) :] or "\n")


def _spelled_out(head: Block, path: Path) -> tuple[Block, list[Block]]:
    """`fact = [{...}]` cannot be followed by `[[fact]]`, so its entries become rows."""
    import tomlkit

    facts = parse_block(head, str(path), "inbox" if path.stem == "inbox" else "own")
    document = tomlkit.parse(head.text)
    del document["fact"]
    rows = [row._replace(line=head.line) for row in split(render_facts(facts))[1:]]
    rest = tomlkit.dumps(document).strip()
    return head._replace(text=f"{rest}\n\n" if rest else ""), rows


def _id_in(piece: str) -> str:
    return match[1] if (match := _ID.search(piece)) else ""
