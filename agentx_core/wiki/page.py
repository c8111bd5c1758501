"""From a file to a `Page`."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from agentx_core.secrets import mask
from agentx_core.text import one_line
from agentx_core.wiki.formats.file_types import (
    CONVERTED_FORMATS,
    detect_text_dialect,
    get_suffix,
    is_markdown,
)
from agentx_core.wiki.formats.masking import mask_page_text
from agentx_core.wiki.formats.metadata import read_metadata
from agentx_core.wiki.header import Header, read_header
from agentx_core.wiki.links import links_of, names_of
from agentx_core.wiki.outline import outline
from agentx_core.wiki.reading import UnreadablePage, content_hash, read_page_text, split_lines
from agentx_core.wiki.restriction import owner_of, restriction_of
from agentx_core.wiki.stores import agent_of
from agentx_models.pages import MARKDOWN_DIALECTS, Dialect, Page, PageFile

_MAX_FIELD_CHARS = 1000
_MAX_ITEMS = 200
_DATE_KEYS = ("last_updated", "updated", "last_modified_at", "lastmod", "modified", "last_update.date")
_OLDER_DATE_KEYS = ("date.updated", "generated.at", "timestamp", "date", "date.created", "created")


class Folder(NamedTuple):
    """What the folder means for the pages in it."""

    name: str
    is_agentx: bool
    is_vault: bool


def load_page(file: PageFile, folder: Folder, get_cache_directory: Callable[[], Path]) -> Page:
    """Read `file` as a page. `get_cache_directory` is called only for a document that needs conversion."""
    if (file_format := CONVERTED_FORMATS.get(get_suffix(file.path))) is None:
        text = read_page_text(file.location, file.path)
        dialect = detect_text_dialect(file.path, text) or _get_markdown_dialect(file.path, folder)
        return _parse_page(file, folder, text, dialect)
    from agentx_core.wiki.formats.conversion import convert_document

    conversion = convert_document(file, file_format, get_cache_directory() / "converted")
    # A PDF's text has no markup, so Markdown rules would misread its asterisks and angle brackets.
    dialect = "text" if file_format == "pdf" else "markdown"
    page = _parse_page(
        file, folder, conversion.text, dialect, conversion.title, use_heading=file_format != "pdf"
    )
    locators = conversion.locators or _get_section_locators(page)
    return page.model_copy(update={"converted_from": file_format, "locators": locators})


def _get_markdown_dialect(path: str, folder: Folder) -> Dialect:
    if path.lower().endswith(".mdx") or folder.is_vault:
        return "obsidian" if path.lower().endswith(".md") else "mdx"
    return "markdown"


def _get_section_locators(page: Page) -> tuple[tuple[int, str], ...]:
    """Return the line and text of each heading. The title labels the text before the first one."""
    blocks = outline(page.lines, page.body_start, page.dialect).blocks
    headings = (block for block in blocks if block.kind == "heading" and block.heading_path)
    return (0, page.title), *((block.line_start, block.heading_path[-1]) for block in headings)


def _parse_page(
    file: PageFile,
    folder: Folder,
    text: str,
    dialect: Dialect,
    fallback_title: str = "",
    *,
    use_heading: bool = True,
) -> Page:
    """Build a page from `text`. With `use_heading`, a top-level heading outranks `fallback_title`."""
    stored = tuple(split_lines(text))
    header = read_header(stored, "agentx" if folder.is_agentx else "plain")
    if folder.is_agentx and not header.end and not header.problem:
        raise UnreadablePage(
            file.path, "has no header, which a page in an AgentX folder needs", "Add one between --- lines."
        )
    if is_markdown(file.path):
        restriction = restriction_of(header, stored)
    else:
        header, restriction = read_metadata(stored, header, dialect)
    body_start = header.end + 1
    body = "\n".join(stored[header.end :])
    joined = "\n".join(stored)
    masked = mask_page_text(joined, dialect)
    lines = stored if masked == joined else tuple(masked.split("\n"))
    # An escape or a folded line can hide a secret from the screen until the header is parsed.
    screened = lines is stored and not any("\\" in line or line[:1] == " " for line in stored[: header.end])

    def clean(value: str | None) -> str:
        return one_line(value if screened else mask(value), _MAX_FIELD_CHARS) if value else ""

    def cleaned(values: list[str]) -> tuple[str, ...]:
        return tuple(filter(None, map(clean, values[:_MAX_ITEMS])))

    file_name = file.path.rpartition("/")[2]
    stem = fallback_title or file_name.rpartition(".")[0] or file_name

    def get_title(source: tuple[str, ...]) -> str:
        return header.text("title") or (use_heading and outline(source, body_start, dialect).title) or stem

    written_title = get_title(stored)
    shown = get_title(lines)
    title = clean(shown) or stem
    aliases = cleaned(header.items("aliases", "alias"))
    has_links = dialect in MARKDOWN_DIALECTS and ("[" in body or "href" in body)
    return Page(
        key=file.key,
        store=file.store,
        path=file.path,
        title=title,
        type=clean(header.text("type", "kind")) or None,
        description=clean(header.text("description", "summary", "excerpt")) or None,
        tags=cleaned([tag.lstrip("#") for tag in header.items("tags", "tag", "keywords", "categories")]),
        aliases=aliases,
        language=clean(header.text("lang", "language", "locale")) or None,
        last_updated=_day(clean(header.text(*_DATE_KEYS, *_OLDER_DATE_KEYS))),
        owner=clean(owner_of(header)) or agent_of(file.store),
        access=restriction.access,
        shared_with=tuple(filter(None, map(clean, restriction.shared_with))),
        names=names_of(file, (title, *aliases), cleaned(header.items("slug", "permalink", "id"))),
        links=links_of(
            file,
            cleaned(header.items("related")),
            outline(lines, body_start, dialect) if has_links else None,
            root_name=folder.name,
            by_name=folder.is_vault,
        ),
        lines=lines,
        body_start=body_start,
        content_hash=content_hash(written_title, _hashed_body(text, header, body, folder)),
        header_problem="; ".join(filter(None, (header.problem, restriction.problem))) or None,
        dialect=dialect,
    )


def _hashed_body(text: str, header: Header, body: str, folder: Folder) -> str:
    """AgentX hashes a carriage return in a body as it stands. It never opens a file that is all CRLF."""
    if folder.is_agentx and "\r" in text and text.startswith("---\n"):
        return text.split("\n", header.end)[-1]
    return body


def _day(value: str) -> str | None:
    return value[:10] if re.match(r"\d{4}-\d\d-\d\d", value) else value or None
