"""Classifying a file by its name: a page, a document of an unsupported type, or neither."""

import os
import re
from collections.abc import Callable
from importlib.util import find_spec

from agentx_core.wiki.reading import peek
from agentx_models.pages import ConvertedFormat, Dialect

MARKDOWN_SUFFIXES = (".md", ".mdx", ".markdown")
TEXT_DIALECTS: dict[str, Dialect] = {
    ".txt": "text",
    ".text": "text",
    ".rst": "rst",
    ".rest": "rst",
    ".adoc": "asciidoc",
    ".asciidoc": "asciidoc",
    ".asc": "asciidoc",
}
CONVERTED_FORMATS: dict[str, ConvertedFormat] = {
    ".html": "html",
    ".htm": "html",
    ".xhtml": "html",
    ".pdf": "pdf",
    ".docx": "docx",
    ".ipynb": "ipynb",
}
UNSUPPORTED_SUFFIXES = (
    *(".doc", ".docm", ".odt", ".rtf", ".pages", ".epub", ".one", ".gdoc", ".mht", ".mhtml", ".eml", ".msg"),
    *(".ppt", ".pptx", ".odp", ".gslides", ".xls", ".xlsx", ".xlsm", ".ods", ".numbers", ".gsheet"),
    *(".org", ".textile", ".mediawiki", ".wiki", ".rdoc", ".tex", ".qmd", ".rmd", ".mdown", ".mkd"),
)
DOCUMENT_SUFFIXES = frozenset({*TEXT_DIALECTS, *CONVERTED_FORMATS, *UNSUPPORTED_SUFFIXES})

MISSING_EXTRA = "needs a converter: run `pip install 'agentx-wiki[documents]'`"
UNSUPPORTED_TYPE = (
    "has an unsupported file type: save it as PDF, .docx or Markdown, or add it to wiki.exclude"
)

_REQUIRED_MODULES: dict[ConvertedFormat, tuple[str, ...]] = {
    "html": ("markdownify", "lxml"),
    "pdf": ("pypdfium2",),
    "docx": ("mammoth", "markdownify", "lxml"),
    "ipynb": (),
}
_NON_DOCUMENT_DIRECTORY = re.compile(
    r"_build|_static|_sources|_templates|htmlcov|CMakeFiles|site-packages|testdata|fixtures|__snapshots__"
    r"|.*\.(?:egg|dist)-info"
)
_TEMPLATE_DIRECTORY = re.compile(r"(?:^|/)_?(?:templates|layouts|includes|partials|overrides|themes?)/")
# Sphinx, MkDocs, Hugo, Docusaurus, Javadoc, Doxygen and mdBook write one of these beside index.html.
_BUILT_SITE_FILES = ("searchindex.js", ".buildinfo", "sitemap.xml", "element-list", "doxygen.css", "book.js")
_TOOL_FILE = re.compile(
    r"(?:cmakelists|cmakecache|robots|humans|ads|app-ads|llms|llms-full|runtime|apt|conanfile|meson_options"
    r"|spelling_wordlist|sha\d+sums|md5sums|checksums)\.txt|404\.html|~\$.*"
)
_REQUIREMENTS_FILE = re.compile(r"(?:requirements|constraints)(?:[^/]*|/[^/]*)\.txt$")
_REQUIREMENT = re.compile(r"\s*(?:$|#|--?[a-z]|[\w.\[\],-]+\s*(?:$|[=<>~!]=|[<>;@#])|\S+://|\.{1,2}/)")
_TEMPLATE_TAG = re.compile(r"\{[{%]|<%")
_LAYOUT_SYNTAX = re.compile(
    r"\A\s*(?:\{[%#{]|<%|<\?php)|\{%-?\s*(?:extends|block)\s|\{\{-?\s*(?:content\s*\}\}|define\s|partial\s)"
)
_ASCIIDOC_HEADING = re.compile(r"^={1,6} \S", re.MULTILINE)
_RST_MARKUP = re.compile(r"^\.\. (?:[\w:-]+::(?: |$)|_[\w. -]+:$)", re.MULTILINE)


def get_suffix(path: str) -> str:
    """Return the lower-case suffix of `path`. A README with no suffix counts as `.txt`."""
    name = path.rpartition("/")[2].lower()
    return name[name.rfind(".") :] if "." in name else ".txt" if name == "readme" else ""


def is_markdown(path: str) -> bool:
    return path.lower().endswith(MARKDOWN_SUFFIXES)


def is_native_page(path: str) -> bool:
    """Return whether `path` is Markdown within its store. Only such pages are edited, exported or synced."""
    return is_markdown(path) and not path.startswith(".")


def detect_text_dialect(path: str, text: str) -> Dialect | None:
    """Return the dialect of a text file, or None for Markdown. Sphinx projects may keep rST in `.txt`."""
    dialect = TEXT_DIALECTS.get(get_suffix(path))
    return "rst" if dialect == "text" and _RST_MARKUP.search(text) else dialect


def get_skip_reason(path: str) -> str | None:
    """Return why this install cannot read files of the type of `path`, or None if it can."""
    suffix = get_suffix(path)
    if suffix in CONVERTED_FORMATS:
        return None if all(map(find_spec, _REQUIRED_MODULES[CONVERTED_FORMATS[suffix]])) else MISSING_EXTRA
    return None if suffix in TEXT_DIALECTS or suffix in MARKDOWN_SUFFIXES else UNSUPPORTED_TYPE


def is_generated_directory(name: str, has_entry: Callable[[str], bool]) -> bool:
    """Return whether a directory holds build output or test data. Only Markdown is read below one."""
    if _NON_DOCUMENT_DIRECTORY.fullmatch(name):
        return True
    return has_entry("index.html") and any(map(has_entry, _BUILT_SITE_FILES))


def is_document(directory: str, path: str) -> bool:
    """Return whether the non-Markdown file at `path` below `directory` is a document, not a tool's input."""
    suffix, lower_path = get_suffix(path), path.lower()
    if suffix not in DOCUMENT_SUFFIXES or _TOOL_FILE.fullmatch(lower_path.rpartition("/")[2]):
        return False
    location, is_html = os.path.join(directory, path), CONVERTED_FORMATS.get(suffix) == "html"
    if (is_html or suffix == ".txt") and _TEMPLATE_DIRECTORY.search(lower_path):
        return not _TEMPLATE_TAG.search(peek(location, 20_000))
    if is_html:
        # Documentation about templates quotes their syntax in code elements.
        return not _LAYOUT_SYNTAX.search(peek(location).partition("<pre")[0].partition("<code")[0])
    if suffix == ".asc":  # Also the suffix of OpenPGP keys and signatures.
        return _ASCIIDOC_HEADING.search(peek(location)) is not None
    if _REQUIREMENTS_FILE.search(lower_path):
        return not all(map(_REQUIREMENT.match, peek(location).splitlines()[:10]))
    return True
