"""Links and the names they point to, in one namespace, so that a link resolves by plain look-up.

A title, an alias or the tail of a path is a name anywhere in the wiki. A whole path is `<store>//<path>`,
without its extension. Case and Unicode form never count; spaces, hyphens and underscores do.
"""

import posixpath
import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Literal, NamedTuple
from urllib.parse import unquote

from agentx_core.wiki.outline import Outline
from agentx_models.pages import PageFile

MAX_LINKS = 2000

_MAX_NAME_CHARS = 500
_FOLDER_PAGES = ("index", "readme", "_index")
_PAGE_SUFFIX = re.compile(r"\.(?:md|mdx|markdown|html?)$", re.IGNORECASE)
_ATTACHMENT = re.compile(
    r"\.(?:png|jpe?g|gif|svg|webp|avif|pdf|mp[34]|mov|webm|wav|zip|canvas)$", re.IGNORECASE
)
_ORDER_PREFIX = re.compile(r"(?:^|(?<=/))\d{1,3}[-_. ]+(?=[^\d/])")
_SCHEME = re.compile(r"[a-zA-Z][\w+.-]*:|//")
_SITE_PREFIX = re.compile(r"^\{\{\s*site\.baseurl\s*\}\}")
_DEFINITION = re.compile(r" {0,3}\[([^\[\]^][^\[\]]*)\]:\s*(?:<([^<>]*)>|(\S+))")
_LINK = re.compile(
    r"""\\[\\`\[\]] | (?<!`)(?P<ticks>`{1,4})(?!`).{1,2000}?(?<!`)(?P=ticks)(?!`) | <!--.{0,2000}?-->
    | \[\[ (?P<wiki>[^\[\]\n]{1,500}) \]\] (?!\()
    | \{%-?\s* (?P<tag>link|post_url) \s+ (?P<tagged>[^\s%]{1,500})
    | \]\(\s{0,9} (?!\{%) (?: <(?P<angled>[^<>\n]{1,500})>
        | (?P<bare>(?:\{\{[^{}]{1,40}\}\}|[^\s()]|\([^\s()]{0,99}\)){1,500}+) (?=\s*[)"'(]) )
    | \[ (?P<label>[^\[\]]{1,200}) \] (?!\(|\[[^\]])
    | <a\s[^<>]{0,200}?href=["'] (?P<href>[^"'<>]{1,500})""",
    re.VERBOSE | re.DOTALL,
)


class Link(NamedTuple):
    kind: Literal["name", "path", "related"]
    """A wikilink, a Markdown link, or an item of the header's `related`."""
    target: str
    line: int


def normal(name: str) -> str:
    name = " ".join(name[:_MAX_NAME_CHARS].split())
    return name.lower() if name.isascii() else unicodedata.normalize("NFC", name.casefold())


def names_of(file: PageFile, titles: Iterable[str], addresses: Iterable[str] = ()) -> tuple[str, ...]:
    """`addresses` are where a site publishes the page: its `slug`, `id` or `permalink`."""
    path = _PAGE_SUFFIX.sub("", file.path)
    folder, _, stem = path.rpartition("/")
    parts = path.split("/")
    places = [path, folder] if stem.lower() in _FOLDER_PAGES else [path]
    places += [_ORDER_PREFIX.sub("", place) for place in places]
    places += [place for address in addresses if (place := _resolve(folder, address)) is not None]
    tails = ("/".join(parts[at:]) for at in range(len(parts)))
    return _unique([*map(normal, titles), *map(normal, tails), *(_place(file, place) for place in places)])


def links_of(
    file: PageFile, related: Iterable[str], body: Outline | None, *, root_name: str, by_name: bool
) -> tuple[str, ...]:
    """With `by_name`, as in Obsidian, a Markdown link may also give just the tail of a path."""
    found: list[str] = []
    for title in related:
        found += names_meant(file, Link("related", title, 0), root_name, by_name)
    meant = (names_meant(file, link, root_name, by_name) for link in (written_links(body) if body else ()))
    for names in islice(filter(None, meant), MAX_LINKS):
        found += names
    return _unique(found)


def names_meant(file: PageFile, link: Link, root_name: str, by_name: bool) -> list[str]:
    """The names that the link may stand for. None for an attachment, or a place outside the store."""
    if link.kind == "path":
        return _target(file, link.target, root_name, by_name)
    if link.kind == "name" or link.target.startswith("[["):
        return _wikilink(file, link.target if link.kind == "name" else link.target.strip("[]"))
    as_path = _target(file, link.target, root_name, True) if _PAGE_SUFFIX.search(link.target) else []
    return [normal(link.target), *as_path]


def written_links(body: Outline) -> Iterator[Link]:
    """Each link outside code."""
    defined: dict[str, str] = {}
    for line in body.lines:
        if "]:" in line and (match := _DEFINITION.match(line)):
            defined.setdefault(normal(match[1]), match[2] or match[3] or "")
    for block in body.blocks:
        text = "\n".join(body.lines[block.line_start - 1 : block.line_end])
        if block.kind == "code" or not ("[" in text or "href" in text):
            continue
        number, counted = block.line_start, 0
        for link in _LINK.finditer(text):
            number, counted = number + text.count("\n", counted, link.start()), link.start()
            if link["wiki"] or link["tag"] == "post_url":
                yield Link("name", link["wiki"] or link["tagged"], number)
            elif link["tag"]:
                yield Link("path", "/" + link["tagged"].lstrip("/"), number)
            elif link["label"]:
                yield Link("path", defined.get(normal(link["label"]), ""), number)
            elif target := link["angled"] or link["bare"] or link["href"]:
                yield Link("path", target, number)


def local_path(target: str) -> str:
    """The file that a Markdown link names, without its fragment. Empty for an address elsewhere."""
    if _SCHEME.match(target):
        return ""
    target = re.split(r"(?<!\\)[#?]", _SITE_PREFIX.sub("", target), maxsplit=1)[0]
    return unquote(re.sub(r"\\(\W|_)", r"\1", target))


def _wikilink(file: PageFile, inner: str) -> list[str]:
    whole = inner.partition("|")[0].rstrip("\\").strip()
    target = whole.partition("#")[0].strip()
    if not target or _ATTACHMENT.search(target):
        return []
    if target.startswith(("./", "../", "/")):
        place = _resolve(posixpath.dirname(file.path), target)
        return [] if place is None else [_place(file, place)]
    # A title may itself hold a `#`, as in [[Issue #42]].
    return [normal(_PAGE_SUFFIX.sub("", target)), normal(whole)]


def _target(file: PageFile, target: str, root_name: str, by_name: bool) -> list[str]:
    target = local_path(target)
    if not target or _ATTACHMENT.search(target):
        return []
    folder, page = posixpath.dirname(file.path), _PAGE_SUFFIX.sub("", file.path)
    places = [_resolve(folder, target)]
    if target.startswith(f"/{root_name}/"):
        places.append(_resolve("", target.removeprefix(f"/{root_name}")))
    if file.path.startswith("../"):
        # From an included `../README.md`, the link `docs/a.md` leads back into the store.
        _, separator, inner_path = posixpath.normpath(f"{folder}/{target}").partition(f"/{root_name}/")
        places.append(_resolve("", inner_path) if separator else None)
    # MkDocs serves `a/b.md` as `a/b/`, so from there `../c/` is `a/c.md`.
    served_as_folder = posixpath.basename(page).lower() not in _FOLDER_PAGES
    if target.startswith("../") and served_as_folder and not _PAGE_SUFFIX.search(target):
        places.append(_resolve(page, target))
    names = [_place(file, place) for place in places if place is not None]
    if by_name and not target.startswith((".", "/")):
        names.append(normal(_PAGE_SUFFIX.sub("", target)))
    return names


def _resolve(folder: str, target: str) -> str | None:
    """The place within the store, or None when the link leads out of it."""
    joined = target.lstrip("/") if target.startswith("/") else posixpath.join(folder, target)
    place = posixpath.normpath(joined)
    if place == ".." or place.startswith("../"):
        return None
    return "" if place == "." else _PAGE_SUFFIX.sub("", place)


def _place(file: PageFile, place: str) -> str:
    return f"{file.store}//{normal(place)}"


def _unique(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, names)))
