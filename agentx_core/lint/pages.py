"""The faults that a page shows by itself."""

import os
import re
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from agentx_core.lint.rules import Fault
from agentx_core.text import one_line
from agentx_core.wiki.formats.file_types import is_markdown
from agentx_core.wiki.header import Header, header_time, read_header
from agentx_core.wiki.markdown import blocks
from agentx_core.wiki.reading import read_page_text, split_lines
from agentx_models.pages import PLAIN_STORE, Page, PageFile

STUB_CHARS = 40

_PROBLEM = re.compile(r"(?:^|; )line (\d+): ")


class Sheet(NamedTuple):
    """A page under inspection."""

    file: PageFile
    page: Page
    header: Header

    def fault(self, line: int, rule: str, message: str) -> Fault:
        return Fault(self.file.location, line, rule, message)

    def line_of(self, key: str) -> int | None:
        return next((field.line for field in self.header.fields if field.key == key), None)

    @property
    def title_line(self) -> int:
        headings = (block.line_start for block in blocks(self.page) if block.kind == "heading")
        return self.line_of("title") or next(headings, 1)


def sheet_of(file: PageFile, page: Page) -> Sheet:
    return Sheet(file, page, read_header(page.lines, "plain" if file.store == PLAIN_STORE else "agentx"))


def page_faults(sheet: Sheet, now: datetime) -> Iterator[Fault]:
    if sheet.page.converted_from:
        return  # Its line numbers are not those of the file.
    yield from _header(sheet)
    yield from _expiry(sheet, now)
    stored = split_lines(read_page_text(sheet.file.location, sheet.file.path))
    secrets = secret_faults(sheet.file.location, stored, list(sheet.page.lines))
    if not is_markdown(sheet.file.path):
        # A warning, so that a build which passed on its Markdown does not fail on an example key.
        yield from (fault._replace(rule="document-secret") for fault in secrets)
        return
    yield from secrets
    written = (sheet.page.text(b.line_start, b.line_end) for b in blocks(sheet.page) if b.kind != "heading")
    # Counted in bytes, since a script with fewer letters to a word has more bytes to a letter.
    if sum(len(text.strip().encode(errors="replace")) for text in written) < STUB_CHARS:
        yield sheet.fault(sheet.title_line, "stub", "The page has next to no text. Write it, or delete it.")


def secret_faults(location: str, stored: list[str], masked: list[str]) -> Iterator[Fault]:
    """One for each run of lines that the screen changed, such as the lines of a private key."""
    changed = {
        number for number, pair in enumerate(zip(stored, masked, strict=False), 1) if len(set(pair)) > 1
    }
    for number in sorted(changed):
        if number - 1 not in changed or any(map(str.isspace, stored[number - 1].strip())):
            message = "This looks like a password, key or token. Remove it, and rotate it if it is real."
            yield Fault(location, number, "secret", message)


def _header(sheet: Sheet) -> Iterator[Fault]:
    unplaced, *placed = _PROBLEM.split(sheet.page.header_problem or "")
    for line, problem in [("1", unplaced), *zip(placed[::2], placed[1::2], strict=True)]:
        if problem:
            yield sheet.fault(int(line), "front-matter", f"{problem[:1].upper()}{problem[1:].rstrip('.')}.")
    if sheet.file.store != PLAIN_STORE and not sheet.page.header_problem and not sheet.header.text("title"):
        name = os.path.basename(sheet.file.path)
        yield sheet.fault(
            1, "front-matter", f"The header has no title, so links know the page only as {name}."
        )


def _expiry(sheet: Sheet, now: datetime) -> Iterator[Fault]:
    written, line = sheet.header.text("stale_after"), sheet.line_of("stale_after") or 1
    if written is None:
        return
    if (moment := header_time(written)) is None:
        message = f'stale_after is "{one_line(written, 40)}", which is not a date such as 2027-03-01.'
        yield sheet.fault(line, "front-matter", message)
    elif now >= moment:
        message = f"The page has been stale since {one_line(written)}. Check it, and move the date on."
        yield sheet.fault(line, "stale-after", message)
