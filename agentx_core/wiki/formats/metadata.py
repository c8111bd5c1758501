"""The header of a page that is not a Markdown file."""

import re
from dataclasses import replace

from agentx_core.wiki.header import Header
from agentx_core.wiki.header_syntax import line_fields
from agentx_core.wiki.outline import outline
from agentx_core.wiki.restriction import Restriction, restriction_of
from agentx_models.pages import Dialect

# Antora requires the prefix `page-` on custom attributes.
_FIELD = re.compile(r"(\s*):(?:page-)?(?=[\w -]{1,60}:(?:\s|$))")
_ACCESS_LINE = re.compile(r"access: *(?:private|shared)\s*$", re.IGNORECASE)
_READERS_LINE = re.compile(r"(?:owner|shared[_ -]with):", re.IGNORECASE)
_MAX_PREAMBLE_LINES = 60


def read_metadata(
    lines: tuple[str, ...], front_matter: Header, dialect: Dialect
) -> tuple[Header, Restriction]:
    """Return the front matter with the preamble's `:name: value` fields added, and the access they request.

    The preamble is the text before the second heading, without code blocks.
    """
    preamble, fields, is_in_meta = _get_preamble(lines, front_matter.end, dialect), [], False
    for index, line in enumerate(preamble if dialect in ("rst", "asciidoc") else ()):
        if line[:1].strip():
            is_in_meta = line.startswith(".. meta::")
        if index >= front_matter.end and (field := _FIELD.match(line)) and (is_in_meta or not field[1]):
            fields += line_fields([line[field.end() :]], index + 1)
            preamble[index] = ""
    # Plain text, Word and PDF have no syntax for metadata, so a bare `access:` line counts as a field.
    if not front_matter.doubtful and any(map(_ACCESS_LINE.match, preamble[front_matter.end :])):
        for index, line in enumerate(preamble[front_matter.end :], front_matter.end):
            if _ACCESS_LINE.match(line) or _READERS_LINE.match(line):
                fields += line_fields([line], index + 1)
                preamble[index] = ""
    header = replace(front_matter, fields=[*front_matter.fields, *fields])
    # `restriction_of` looks up the doubtful lines of a broken header in the lines that it is passed.
    return header, restriction_of(header, lines if header.doubtful else preamble)


def _get_preamble(lines: tuple[str, ...], header_end: int, dialect: Dialect) -> list[str]:
    preamble, heading_count = list(lines[: header_end + _MAX_PREAMBLE_LINES]), 0
    for block in outline(lines, header_end + 1, dialect).blocks:
        heading_count += block.kind == "heading"
        if heading_count > 1 or block.line_start > len(preamble):
            return preamble[: block.line_start - 1]
        if block.kind == "heading":
            # `restriction_of` stops at a `#` heading, but a document's title usually precedes its metadata.
            preamble[block.line_start - 1] = preamble[block.line_start - 1].lstrip("# ")
        elif block.kind == "code":
            end = min(block.line_end, len(preamble))
            preamble[block.line_start - 1 : end] = [""] * (end - block.line_start + 1)
    return preamble
