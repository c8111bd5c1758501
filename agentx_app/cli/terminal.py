"""All output goes through here: data to stdout, the rest to stderr, and never a control character."""

import json
import os
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, TextIO, TypeVar

from agentx_core.text import printable

T = TypeVar("T")
Part = str | tuple[str, str]
"""Text, or text with a rich style. Text is never read as markup."""

_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}
_COMMAND = re.compile(
    r"(?:(?<=`)|(?<=: ))agentx(?= (?:analytics|approvals|config|connect|console|context|daemon|doctor|ingest"
    r"|init|knowledge|mcp|memory|schedule|sql|token|trace|usage|wiki)\b)"
)


def say(*parts: Part, file: TextIO | None = None, indent: int = 0, wrap: bool = True) -> None:
    """Print one line: styled on a terminal, plain and unwrapped when piped.

    Wrapping puts in line ends, which break a command or a value that is copied: turn it off for those.
    """
    file = file or sys.stdout
    if file is sys.stderr:
        # Where both go to one log, a hint must not overtake the result that it follows.
        with suppress(OSError, ValueError):
            print(end="", flush=True)
    pairs = [(part, "") if isinstance(part, str) else part for part in parts]
    if not file.isatty():
        print(" " * indent + "".join(printable(text) for text, _ in pairs), file=file)
        return
    from rich.console import Console
    from rich.padding import Padding
    from rich.text import Text

    line = Text.assemble(*((printable(text), style) for text, style in pairs))
    console = Console(file=file)
    is_address = line.plain.lstrip().startswith(("http://", "https://")) and len(line.plain.split()) == 1
    if wrap and not is_address:
        console.print(Padding(line, (0, 0, 0, indent), expand=False) if indent else line)
    else:
        console.print(Text(" " * indent) + line, soft_wrap=True)


def own_name() -> str:
    """The command as it was typed. Beside AgentX, `agentx` is another program."""
    return "agentx-wiki" if os.path.basename(sys.argv[0]) == "agentx-wiki" else "agentx"


def as_called(message: str) -> str:
    """The message, with our own name in the commands that its first line advises. A diff may follow that."""
    advice, newline, rest = message.partition("\n")
    return _COMMAND.sub(own_name(), advice) + newline + rest


def note(message: str) -> None:
    say((as_called(message), "dim"), file=sys.stderr)


def warn(*messages: str) -> None:
    for message in messages:
        say(("Warning: ", "yellow"), as_called(message), file=sys.stderr)


def fail(*messages: str) -> None:
    for message in messages:
        say(("Error: ", "bold red"), as_called(message), file=sys.stderr)


def say_diff(lines: Iterable[str]) -> None:
    for line in lines:
        say((line, _DIFF_STYLES.get(line[:1], "")), indent=2)


def at_most(most: int, items: Sequence[T]) -> Iterator[T]:
    """The first items of a long list. Once they are printed, a note says how many were left out."""
    yield from items[:most]
    if len(items) > most:
        note(f"And {len(items) - most:,} more, which --json lists.")


def print_json(value: Any) -> None:
    """JSON with letters as they are, and with anything that could drive a terminal escaped."""
    text = json.dumps(value, indent=2, ensure_ascii=False)
    if printable(text) != text:
        text = json.dumps(value, indent=2)
    print(text)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """Yield `report(done, total)`. The bar appears on a terminal, and only once the work proves long."""
    started = time.monotonic()
    bar: Any = None

    def report(done: int, total: int) -> None:
        nonlocal bar
        if bar is None and time.monotonic() - started > 0.5 and sys.stderr.isatty():
            from rich.console import Console
            from rich.progress import MofNCompleteColumn, Progress

            columns = (*Progress.get_default_columns(), MofNCompleteColumn())
            bar = Progress(*columns, console=Console(stderr=True), transient=True)
            bar.add_task(label)
            bar.start()
        if bar is not None:
            bar.update(bar.task_ids[0], completed=done, total=total)

    try:
        yield report
    finally:
        if bar is not None:
            bar.stop()


@contextmanager
def progress_line() -> Iterator[Callable[[str], None]]:
    """Yield `report(step)`: a spinner on stderr if that is a terminal, else nothing."""
    if not sys.stderr.isatty():
        yield lambda step: None
        return
    from rich.console import Console
    from rich.text import Text

    with Console(stderr=True).status("Starting") as status:
        yield lambda step: status.update(Text(printable(step)))
