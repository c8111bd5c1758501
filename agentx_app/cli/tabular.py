"""Rows as a table, JSON, CSV or Parquet, streamed to stdout or to a file."""

import io
import json
import os
import shutil
import sys
from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from enum import StrEnum
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, TextIO

import typer

from agentx_app.cli.options import not_together
from agentx_app.cli.outfile import written_whole
from agentx_app.cli.terminal import note, say
from agentx_core.errors import UsageError
from agentx_core.text import count, printable

if TYPE_CHECKING:
    from agentx_core.analytics.results import Batch, Query


class Format(StrEnum):
    table = "table"
    json = "json"
    csv = "csv"
    parquet = "parquet"


FormatOption = Annotated[
    Format | None,
    typer.Option("--format", help="How to print the rows. By default a table, or as --out ends."),
]
Out = Annotated[Path | None, typer.Option("--out", help="Write to this file.")]
DbPath = Annotated[
    Path | None, typer.Option("--path", help="Read this db.sqlite of AgentX, and nothing else.")
]
Since = Annotated[str, typer.Option("--since", help="How far back: 12h, 30d, today, 2026-10-01 or all.")]
OneAgent = Annotated[
    str | None, typer.Option("--agent", help="Only this agent's. An agent sees only its own.")
]


class Output(NamedTuple):
    format: Format
    file: Path | None


def output_for(format: Format | None, as_json: bool, out: Path | None) -> Output:
    if as_json and format not in (None, Format.json):
        raise not_together("--json", f"--format {format}")
    chosen = Format.json if as_json else format
    if out and not chosen:
        chosen = Format.__members__.get(out.suffix.lower().lstrip(".").replace("txt", "table"))
        if not chosen:
            raise UsageError(
                f"The ending of {out} names no format.",
                "End it in .csv, .json or .parquet, or give --format.",
            )
    if chosen is Format.parquet and not out and sys.stdout.isatty():
        raise UsageError("Parquet cannot be shown on a terminal.", "Give --out a file.")
    return Output(chosen or Format.table, out and Path(os.path.expanduser(out)))


def show_rows(
    query: "Query", output: Output, *, headings: Mapping[str, str] | None = None, empty: str = "No rows."
) -> None:
    """A report gives `headings` for the columns of its table, and its JSON keys are in camelCase."""
    with written_whole(output.file) if output.file else nullcontext() as file:
        if output.format is Format.parquet:
            rows = query.write_parquet(file or sys.stdout.buffer)
        else:
            names, batches = query.rows()
            text = io.TextIOWrapper(file, "utf-8", "backslashreplace", newline="") if file else sys.stdout
            write = {Format.table: _table, Format.json: _json, Format.csv: _csv}[output.format]
            rows = write(text, names, batches, headings)
            text.flush()
    if output.file:
        note(f"Wrote {count(rows, 'row')} to {output.file}.")
    elif not rows and output.format is Format.table:
        note(empty)


def _json(
    file: TextIO, names: list[str], batches: "Iterator[Batch]", headings: Mapping[str, str] | None
) -> int:
    from pydantic.alias_generators import to_camel

    from agentx_app.cli.cells import plain

    keys, rows = [to_camel(name) for name in names] if headings else names, 0
    for rows, row in enumerate(chain.from_iterable(batches), 1):
        record = dict(zip(keys, map(plain, row), strict=True))
        line = json.dumps(record, ensure_ascii=False)
        file.write(f"{'[' if rows == 1 else ','}\n  {line if line.isprintable() else json.dumps(record)}")
    file.write("\n]\n" if rows else "[]\n")
    return rows


def _csv(
    file: TextIO, names: list[str], batches: "Iterator[Batch]", headings: Mapping[str, str] | None
) -> int:
    from agentx_app.cli.cells import csv_cell

    shown, rows = printable if file.isatty() else str, 0
    file.write(shown(",".join(_header_cell(name) or csv_cell(name) for name in names)) + "\n")
    for batch in batches:
        file.write(shown("".join(",".join(map(csv_cell, row)) + "\n" for row in batch)))
        rows += len(batch)
    return rows


def _header_cell(name: str) -> str | None:
    return name if name.isidentifier() else None


def _table(
    file: TextIO, names: list[str], batches: "Iterator[Batch]", headings: Mapping[str, str] | None
) -> int:
    """The first batch sets the widths. Only a terminal cuts a line, and only in the last column."""
    from rich.cells import cell_len, set_cell_size

    from agentx_app.cli.cells import is_number, readable

    if not (first := next(batches)):
        return 0
    if names == ["explain_key", "explain_value"]:
        say("\n".join(plan for _, plan in first), file=file)
        return len(first)
    shown = [names.index(name) for name in headings] if headings else range(len(names))

    def cells(row: tuple[Any, ...]) -> list[str]:
        return [readable(row[n], names[n] if headings else "") for n in shown]

    titles = [readable(title) for title in (headings.values() if headings else names)]
    widths = [max(map(cell_len, column)) for column in zip(titles, *map(cells, first), strict=True)]
    numeric = [any(is_number(row[n]) for row in first) for n in shown]
    room = max(30, shutil.get_terminal_size().columns - sum(widths[:-1]) - 2 * len(widths) + 2)
    cuts = bool(headings) and file.isatty()

    def line(texts: list[str]) -> str:
        if cuts and cell_len(texts[-1]) > room:
            texts[-1] = set_cell_size(texts[-1], room - 1) + "…"
        pads = (" " * (min(width, 100) - cell_len(text)) for text, width in zip(texts, widths, strict=True))
        padded = (
            pad + text if right else text + pad for text, pad, right in zip(texts, pads, numeric, strict=True)
        )
        return "  ".join(padded).rstrip()

    say((line(titles), "bold"), file=file)
    rows = 0
    for batch in chain([first], batches):
        file.write("".join(line(cells(row)) + "\n" for row in batch))
        rows += len(batch)
    return rows
