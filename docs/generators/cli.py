"""The reference of the commands, from their own help."""

import inspect
import re
from collections import Counter
from collections.abc import Iterator
from enum import Enum
from pathlib import Path
from typing import Any, Literal, get_args, get_origin, get_type_hints

import typer.main

from agentx_app.cli import app
from agentx_app.cli.listing import sections_of

Command = Any
"""Typer keeps the classes of its commands and parameters private."""
Row = tuple[str, str]

_HEAD = "| Option | Meaning |\n|---|---|"
_NO_LIMIT = 1_000_000
_VALUES = {int: "N", float: "N", Path: "PATH"}
_CODE = re.compile(
    r"`[^`]*`|(?<![\w-])--[a-z][a-z-]*|\b[A-Z]+(?:_[A-Z]+)+\b|\{.*\}"
    r"|(?<![\w/])\.?[a-z]+(?:[./][a-zA-Z0-9-]+)*\.[a-zA-Z]{2,}\b|(?<!\w)\.env\b"
)


def page() -> str:
    root = typer.main.get_command(app)
    commands = dict(_walk(root, "agentx"))
    common = _common([row for command in commands.values() for row in _rows(command)])
    parts = [Path(__file__).with_name("cli.intro.txt").read_text(encoding="utf-8").strip()]
    parts += ["## Contents", _contents(root), "## Common options"]
    parts += ["A command's usage line shows which of these it takes.", _table(common)]
    for name, command in commands.items():
        parts.append(f"{'###' if name.count(' ') > 1 else '##'} {name}")
        if not _inner(command):
            parts.append(f"`{_usage(name, command, common)}`")
        parts.append(_prose(command.help))
        if rows := [row for row in _rows(command) if row not in common]:
            parts.append(_table(rows))
    return "\n\n".join(parts) + "\n"


def _common(rows: list[Row]) -> list[Row]:
    """The options that many commands have, and nearly all with one meaning. They are described once."""
    named = Counter(name for name, _ in rows)
    return [
        row
        for row, count in Counter(rows).most_common()
        if row[0].startswith("`--") and count >= max(8, 0.8 * named[row[0]])
    ]


def _inner(command: Command) -> list[str]:
    """In the order of `--help`."""
    sections = sections_of(command) if hasattr(command, "commands") else {}
    return [name for names in sections.values() for name in names]


def _walk(group: Command, name: str) -> Iterator[tuple[str, Command]]:
    for word in _inner(group):
        yield f"{name} {word}", group.commands[word]
        yield from _walk(group.commands[word], f"{name} {word}")


def _contents(root: Command) -> str:
    def entry(group: Command, name: str, word: str) -> list[str]:
        command, name = group.commands[word], f"{name} {word}"
        line = f"  - {_link(name)}: {_prose(command.get_short_help_str(1000))}"
        sections = sections_of(command) if _inner(command) else {}
        lists = {
            heading: ", ".join(_link(f"{name} {each}") for each in names)
            for heading, names in sections.items()
        }
        if len(lists) == 1:
            return [f"{line} {lists.popitem()[1]}"]
        return [line, *(f"    - {heading}: {links}" for heading, links in lists.items())]

    lines = []
    for heading, words in sections_of(root).items():
        lines += [f"- **{heading}**", *(line for word in words for line in entry(root, "agentx", word))]
    return "\n".join(lines)


def _link(name: str) -> str:
    return f"[`{name.rpartition(' ')[2]}`](#{name.replace(' ', '-')})"


def _parameters(command: Command) -> list[tuple[Any, Row]]:
    hints = get_type_hints(inspect.unwrap(command.callback)) if command.callback else {}
    return [(each, _row(each, hints[each.name])) for each in command.params if not each.hidden]


def _rows(command: Command) -> list[Row]:
    return [row for _, row in _parameters(command)]


def _usage(name: str, command: Command, common: list[Row]) -> str:
    words, shared, has_more = [name], [], False
    for each, row in _parameters(command):
        written = row[0].split("`")[1]
        if each.required or each.param_type_name == "argument":
            words.append(written if each.required else f"[{written}]")
        elif row in common:
            shared.append(f"[{written}]")
        else:
            has_more = True
    return " ".join([*words, *["[OPTIONS]"] * has_more, *sorted(shared)])


def _row(each: Any, hint: Any) -> Row:
    kind = hint if get_origin(hint) is Literal else next(iter(get_args(hint)), hint)
    choices = [member.value for member in kind] if isinstance(kind, type) and issubclass(kind, Enum) else []
    choices = choices or (list(get_args(kind)) if get_origin(kind) is Literal else [])
    notes = [_prose(each.help or "")]
    if each.param_type_name == "argument":
        written = (each.metavar or each.name).upper().strip("[].") + "..." * (each.nargs < 0)
        names = [written]
    else:
        value = each.metavar or ("CHOICE" if choices else _VALUES.get(kind, "TEXT"))
        names = [each.opts[0] + ("" if each.is_flag else f" {value}"), *each.opts[1:], *each.secondary_opts]
    if not all(choice in notes[0] for choice in choices):
        notes.append(f"One of {', '.join(f'`{choice}`' for choice in choices)}.")
    least, most = getattr(each, "min", None), getattr(each, "max", None)
    if each.multiple and "epeat" not in notes[0]:
        notes.append("May be repeated.")
    if most is not None and most < _NO_LIMIT:
        notes.append(f"From {least or 0:,} to {most:,}.")
    default = each.default.value if isinstance(each.default, Enum) else each.default
    if default not in (None, "") and default is not False:
        notes.append(f"Default: `{default}`.")
    return ", ".join(f"`{name}`" for name in names), " ".join(notes).strip()


def _table(rows: list[Row]) -> str:
    return "\n".join(
        [_HEAD, *("| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in rows)]
    )


def _prose(text: str) -> str:
    """Help is plain text. Here its options, variables, settings and file names are set as code."""
    return _CODE.sub(lambda match: f"`{match[0].strip('`')}`", " ".join(text.split()))
