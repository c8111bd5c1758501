"""The three ways a header is written: YAML, TOML, and AgentX's lines. Every value stays text."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from agentx_core.wiki.reading import JS_SPACE

MAX_DEPTH = 20
MAX_VALUES = 20_000

_MAX_FOLDED_CHARS = 5000
_LINE = re.compile(r"""(\s*)["']?([\w$@-]+(?: [\w-]+){0,2})["']?[ \t\xa0]*[:=](.*)""", re.DOTALL)
_ITEM_END = {quote: re.compile(quote + r"\s*(?:,|$)") for quote in "\"'"}
_LISTS = {"related", "tags", "shared_with", "sources", "aliases", "keywords", "categories", "graph_path"}
_FOLDS = {">", ">-", ">+", "|", "|-", "|+"}
_NULLS = {"~", "null", "Null", "NULL"}
_DEEP = f"the header is nested more than {MAX_DEPTH} levels deep"


class Field(NamedTuple):
    key: str
    """In lower case with `_` between words. A nested key is `outer.inner`."""
    value: str | list[str]
    line: int


class BadHeader(Exception):
    def __init__(self, line: int, reason: str) -> None:
        super().__init__(f"line {line}: {reason}")


class _Node(NamedTuple):
    value: "str | list[_Node] | tuple[tuple[_Node, _Node], ...]"
    line: int
    size: int = 1
    depth: int = 0


def line_fields(lines: Sequence[str], first: int, *, notes: bool = False) -> list[Field]:
    """Read `key: value` lines as AgentX does, plus the lists and folded text that people add by hand."""
    fields: list[Field] = []
    parent, folding = "", False
    for number, line in enumerate(lines, first):
        text = line.strip(JS_SPACE)
        if folding and (not text or line[0] in " \t"):
            fields[-1] = fields[-1]._replace(value=f"{fields[-1].value} {text}".strip()[:_MAX_FOLDED_CHARS])
        elif (
            text.startswith("- ") and fields and (isinstance(fields[-1].value, list) or not fields[-1].value)
        ):
            if not isinstance(items := fields[-1].value, list):
                fields[-1] = fields[-1]._replace(value=(items := []))
            items.append(_unquote(text[2:].strip()))
        elif match := _LINE.match(line):
            key, raw = _key(match[2]), match[3].strip(JS_SPACE)
            if match[1] and parent:
                key = f"{parent}.{key}"
            else:
                parent = "" if raw else key
            folding = raw in _FOLDS
            fields.append(Field(key, "" if folding else _value(key, raw, notes), number))
        elif text and text[0] != "#" and line[0] in " \t" and fields and not fields[-1].value:
            fields[-1] = fields[-1]._replace(value=_unquote(text))
    return fields


def yaml_fields(text: str, first: int) -> list[Field]:
    import yaml

    try:
        root = _compose(yaml.parse(text, Loader=getattr(yaml, "CBaseLoader", yaml.BaseLoader)), first)
    except yaml.MarkedYAMLError as error:
        mark = error.context_mark if "quoted" in (error.context or "") else error.problem_mark
        line = first + min(mark.line if mark else 0, text.count("\n"))
        raise BadHeader(line, f"the header is not valid YAML ({error.problem})") from None
    except (yaml.YAMLError, ValueError):
        raise BadHeader(first, "the header holds a character that YAML does not allow") from None
    if root is None:
        return []
    if not isinstance(root.value, tuple):
        raise BadHeader(first, "the header is not made of `key: value` lines")
    return list(_flatten(root, ""))


def toml_fields(text: str, first: int) -> list[Field]:
    from agentx_core.tomlfile import TooDeep, parse_toml

    def node(value: Any, line: int, depth: int) -> _Node:
        if depth > MAX_DEPTH:
            raise BadHeader(line, _DEEP)
        if isinstance(value, dict):
            at = {key: lines.get(_key(key), line) for key in value}
            return _Node(tuple((_Node(k, at[k]), node(v, at[k], depth + 1)) for k, v in value.items()), line)
        if isinstance(value, list):
            return _Node([node(item, line, depth + 1) for item in value], line)
        return _Node(str(value).lower() if isinstance(value, bool) else str(value), line)

    lines = {each.key: each.line for each in reversed(line_fields(text.split("\n"), first))}
    try:
        return list(_flatten(node(parse_toml(text), first, 0), ""))
    except TooDeep:
        raise BadHeader(first, _DEEP) from None
    except ValueError as error:
        where = re.search(r"at line (\d+)", str(error))
        raise BadHeader(
            first + int(where[1]) - 1 if where else first, "the header is not valid TOML"
        ) from None


def _compose(events: Iterator[Any], first: int) -> _Node | None:
    """Build the tree from the parser's events, giving up as soon as a limit is passed."""
    anchors: dict[str, _Node] = {}
    children: list[_Node] = []
    opened: list[tuple[Any, list[_Node]]] = []
    values = 0
    for event in events:
        kind, line = type(event).__name__, first + event.start_mark.line
        if kind == "ScalarEvent":
            node = _Node("" if not event.style and event.value in _NULLS else event.value, line)
            values += 1
        elif kind == "AliasEvent":
            if event.anchor not in anchors:
                raise BadHeader(line, "a value that starts with * needs quotes")
            node = anchors[event.anchor]
            values += node.size
        elif kind in ("MappingStartEvent", "SequenceStartEvent"):
            if len(opened) >= MAX_DEPTH:
                raise BadHeader(line, _DEEP)
            opened.append((event, children))
            children = []
            continue
        elif kind in ("MappingEndEvent", "SequenceEndEvent"):
            inner, (event, children) = children, opened.pop()
            pairs = tuple(zip(inner[::2], inner[1::2], strict=True)) if kind[0] == "M" else inner
            size, depth = sum(each.size for each in inner), max((each.depth for each in inner), default=0)
            node = _Node(pairs, first + event.start_mark.line, size + 1, depth + 1)
        else:
            continue
        if values > MAX_VALUES:
            raise BadHeader(line, f"the header expands to more than {MAX_VALUES:,} values")
        if node.depth > MAX_DEPTH:
            raise BadHeader(line, _DEEP)
        if event.anchor:
            anchors[event.anchor] = node
        children.append(node)
    if len(children) > 1:
        raise BadHeader(children[1].line, "the header holds a second YAML document")
    return children[0] if children else None


def _flatten(node: _Node, prefix: str) -> Iterator[Field]:
    if isinstance(node.value, list):
        for item in node.value:
            yield from _flatten(item, prefix)
    elif isinstance(node.value, tuple):
        for name, value in node.value:
            key = prefix + _key(name.value[:100] if isinstance(name.value, str) else "?")
            yield Field(key, value.value if isinstance(value.value, str) else _texts(value), name.line)
            yield from _flatten(value, key + ".")


def _texts(node: _Node) -> list[str]:
    """The texts in a list. An unquoted `[[Link]]` is a list in a list to YAML."""
    if isinstance(node.value, list):
        return [text for item in node.value for text in _texts(item)]
    return [node.value] if isinstance(node.value, str) else []


def _key(name: str) -> str:
    return name.strip().lower().replace("-", "_").replace(" ", "_")


def _value(key: str, raw: str, notes: bool) -> str | list[str]:
    if key in _LISTS and raw.startswith("[") and raw.endswith("]"):
        if key == "aliases":
            with suppress(ValueError, RecursionError):
                return [item for item in json.loads(raw) if isinstance(item, str)]
        return list(_items(raw[1:-1]))
    if raw.startswith('"') and "\\" in raw:
        if notes:
            return _unquote(raw).replace('\\"', '"')
        with suppress(ValueError):
            return str(json.loads(raw))
    return _unquote(raw)


def _items(text: str) -> Iterator[str]:
    """Items are never escaped: a quoted one ends at a quote that a comma or the list's end follows."""
    at, closers = 0, dict(_ITEM_END)
    while at < len(text):
        if text[at] in ", \t":
            at += 1
        elif text[at] in closers and (end := closers[text[at]].search(text, at + 1)):
            yield text[at + 1 : end.start()]
            at = end.end()
        else:
            closers.pop(text[at], None)
            comma = text.find(",", at)
            yield text[at : comma if comma >= 0 else None]
            at = comma if comma >= 0 else len(text)


def _unquote(raw: str) -> str:
    return raw[1:-1] if len(raw) > 1 and raw[0] == raw[-1] and raw[0] in "\"'" else raw
