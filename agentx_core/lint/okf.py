"""Conformance to the Open Knowledge Format, version 0.2."""

import os
import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import yaml

from agentx_core.lint.ignoring import Ignored
from agentx_core.lint.pages import Sheet, secret_faults
from agentx_core.lint.rules import Fault
from agentx_core.secrets import mask
from agentx_core.text import one_line
from agentx_core.wiki.header import header_time, read_header
from agentx_core.wiki.layout import OKF_RESERVED
from agentx_core.wiki.links import local_path, written_links
from agentx_core.wiki.outline import outline
from agentx_core.wiki.reading import UnreadablePage, read_page_text, split_lines
from agentx_models.pages import Block, PageFile

_REPOSITORY_FILES = ("readme.md", "contributing.md", "changelog.md", "license.md")
_STATUSES = ("draft", "stable", "deprecated")
_ACTOR = re.compile(r"(?:human|process):\S.*|[^/\s]+/\S+")
_LOG_DAY = re.compile(r"## +(\d{4}-\d\d-\d\d)\s*")


def page_faults(sheet: Sheet) -> Iterator[Fault]:
    path, lines = sheet.file.path, sheet.page.lines
    if posixpath.basename(path) in OKF_RESERVED or path.lower() in _REPOSITORY_FILES:
        return
    if not _is_utf8(sheet.file.location):
        yield sheet.fault(1, "okf", "The file is not UTF-8. Save it as UTF-8.")
    header = read_header(lines, "plain")
    if header.problem:
        if not sheet.page.header_problem:
            yield sheet.fault(1, "okf", f"The header is not valid YAML: {header.problem}.")
        return
    if not header.end or lines[0].rstrip() != "---":
        yield sheet.fault(1, "okf", "The page has no YAML header between --- lines. Add one, with a type.")
        return
    try:
        # This loader keeps every value as text. The header has already passed the limits on size and depth.
        keys = yaml.load("\n".join(lines[1 : header.end - 1]), yaml.BaseLoader) or {}
    except yaml.YAMLError:
        yield sheet.fault(1, "okf", "The header has a key that is not text. Put it in quotes.")
        return
    if not header.text("type") or not isinstance(keys.get("type"), str):
        yield sheet.fault(
            sheet.line_of("type") or 1, "okf", "The header needs a type, such as `type: Runbook`."
        )
    elif keys["type"] == "Attested Computation" and not keys.get("runtime"):
        yield sheet.fault(sheet.line_of("type") or 1, "okf", "An Attested Computation needs a runtime.")
    for key, problem in _optional(keys):
        yield sheet.fault(sheet.line_of(key) or 1, "okf-optional", f"{key} {problem}.")


def reserved_faults(root: Path, files: Iterable[PageFile], ignored: Ignored) -> Iterator[Fault]:
    """Of every `index.md` and `log.md`. In a bundle these are no pages, so nothing else reads them."""
    paths = {file.path for file in files}
    folders = {str(parent) for path in paths for parent in Path(path).parents} | {"."}
    for path in sorted(posixpath.normpath(f"{each}/{name}") for each in folders for name in OKF_RESERVED):
        location = os.fspath(root / path)
        if not os.path.isfile(location):
            continue
        try:
            stored = split_lines(read_page_text(location, path))
        except UnreadablePage as error:
            yield Fault(location, 1, "unreadable", str(error))
            continue
        lines = mask("\n".join(stored)).split("\n")
        yield from _reserved(location, lines, is_root_index=path == "index.md")
        if path not in paths:
            ignored.add(location, lines, partial(_blocks, lines))
            yield from secret_faults(location, stored, lines)
            yield from _links(root, location, lines)


def _blocks(lines: list[str]) -> Sequence[Block]:
    return outline(tuple(lines), 1, "markdown").blocks


def _reserved(location: str, lines: list[str], *, is_root_index: bool) -> Iterator[Fault]:
    header = read_header(lines, "plain")
    if header.end and not (is_root_index and {field.key for field in header.fields} == {"okf_version"}):
        allowed = "only okf_version in its header" if is_root_index else "no header"
        yield Fault(location, 1, "okf", f"This name is reserved, and the file may have {allowed}.")
    if os.path.basename(location) != "log.md":
        return
    newest = "9999"
    for block in outline(tuple(lines), header.end + 1, "markdown").blocks:
        line = lines[block.line_start - 1]
        if block.kind != "heading" or not line.startswith("## "):
            continue
        day = _LOG_DAY.fullmatch(line)
        if not day or not header_time(day[1]):
            yield Fault(
                location, block.line_start, "okf", "A log's heading is a day, such as `## 2027-03-01`."
            )
        elif day[1] > newest:
            yield Fault(
                location, block.line_start, "okf", "A log has its newest day first. Move this one up."
            )
        else:
            newest = day[1]


def _links(root: Path, location: str, lines: list[str]) -> Iterator[Fault]:
    for link in written_links(outline(tuple(lines), 1, "markdown")):
        if link.kind == "path" and (path := local_path(link.target)):
            start = root if path.startswith("/") else os.path.dirname(location)
            if not any(os.path.exists(f"{start}/{path}{suffix}") for suffix in ("", ".md")):
                shown = one_line(link.target, 120)
                yield Fault(location, link.line, "broken-link", f"{shown} leads to no page or file.")


def _optional(keys: dict[str, Any]) -> Iterator[tuple[str, str]]:
    given = {key: value for key, value in keys.items() if value not in ("", "~", "null")}
    for key in ("title", "description", "resource"):
        if not isinstance(given.get(key, ""), str):
            yield key, "must be text"
    if not isinstance(given.get("tags", []), list):
        yield "tags", "must be a list, such as [billing, ops]"
    if given.get("status", "stable") not in _STATUSES:
        yield "status", "must be draft, stable or deprecated"
    verified = given.get("verified", [])
    signed = [("verified", each) for each in (verified if isinstance(verified, list) else [verified])]
    for key, signature in [*signed, *([("generated", given["generated"])] if "generated" in given else [])]:
        if not isinstance(signature, dict) or not _ACTOR.fullmatch(str(signature.get("by", ""))):
            yield key, "needs `by`: human:<id>, process:<id> or <producer>/<version>"
        elif "at" in signature and not header_time(str(signature["at"])):
            yield key, "has an `at` that is not an ISO 8601 time"
    sources = given.get("sources", [])
    if not isinstance(sources, list) or not all(isinstance(s, dict) and s.get("resource") for s in sources):
        yield "sources", "must be a list whose entries each have a `resource`"


def _is_utf8(location: str) -> bool:
    try:
        Path(location).read_bytes().decode("utf-8")
    except UnicodeDecodeError:
        return False
    return True
