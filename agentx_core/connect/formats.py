"""Changing one value in a client's JSON or TOML, with the rest of the text left as it was typed."""

import re
from collections.abc import Sequence
from functools import reduce
from itertools import takewhile
from operator import getitem
from typing import Any, Protocol

import tomlkit
from tomlkit.items import InlineTable

from agentx_core import jsonedit
from agentx_core.errors import AgentxError
from agentx_core.jsonfile import parse_json
from agentx_core.tomlfile import parse_toml


class Format(Protocol):
    empty: str

    def parse(self, text: str, name: str) -> Any: ...

    def with_value(self, text: str, path: Sequence[str], value: object) -> str:
        """The path's parent must exist."""

    def without(self, text: str, path: Sequence[str]) -> str: ...


class JsonFormat:
    empty = "{}\n"
    parse = staticmethod(parse_json)
    with_value = staticmethod(jsonedit.with_value)
    without = staticmethod(jsonedit.without)


class TomlFormat:
    """Whole tables are added and cut as text: tomlkit takes a comment above a table for the one before's."""

    empty = ""

    def parse(self, text: str, name: str) -> Any:
        try:
            # As a float, `nan` would differ from itself when the file is read back.
            return parse_toml(text, parse_float=str)
        except ValueError as error:
            raise AgentxError(f"{name} is not valid TOML: {error}.", "Correct it there.") from None

    def with_value(self, text: str, path: Sequence[str], value: object) -> str:
        newline = _newline(text)
        document, parent = _opened(text, path)
        if isinstance(value, dict) and not isinstance(parent, InlineTable):
            nested: dict[str, Any] = value
            for key in reversed(path):
                nested = {key: nested}
            gap = newline * (0 if not text else 1 if text.endswith("\n") else 2)
            return text + gap + tomlkit.dumps(nested).replace("\n", newline)
        parent[path[-1]] = _inline(value) if isinstance(value, dict) else value
        return document.as_string().replace("\n", newline)

    def without(self, text: str, path: Sequence[str]) -> str:
        sections = re.split(r"(?m)^(?=[ \t]*\[)", text)
        if not any(_is_table_at(section, path) for section in sections):
            document, parent = _opened(text, path)
            del parent[path[-1]]
            return document.as_string().replace("\n", _newline(text))
        kept = ""
        for section in sections:
            if _is_table_at(section, path):
                kept = re.sub(r"(?<=\n)\r?\n\Z", "", kept) + _last_comments(section)
            else:
                kept += section
        return kept


def _newline(text: str) -> str:
    """tomlkit ends the lines that it adds with LF, so a CRLF file is edited as LF and turned back."""
    return "\r\n" if 0 < text.count("\r\n") == text.count("\n") else "\n"


def _opened(text: str, path: Sequence[str]) -> tuple[tomlkit.TOMLDocument, Any]:
    """The document, and the path's parent in it."""
    document = tomlkit.parse(text.replace(_newline(text), "\n"))
    parent: Any = document
    for key in path[:-1]:
        parent = parent[key]
    return document, parent


def _inline(value: dict[str, Any]) -> InlineTable:
    table = tomlkit.inline_table()
    table.update(value)
    return table


def _is_table_at(section: str, path: Sequence[str]) -> bool:
    """Whether its first line is the header of that table, or of one within it."""
    header = section.partition("\n")[0].strip()
    try:
        reduce(getitem, path, parse_toml(header))
    except (ValueError, KeyError, TypeError):
        return False
    return header.startswith("[")


def _last_comments(section: str) -> str:
    lines = reversed(section.splitlines(keepends=True))
    return "".join(reversed(list(takewhile(lambda line: line.strip()[:1] in ("", "#"), lines))))
