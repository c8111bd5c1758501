"""Pages, their parts, and who is reading them."""

from bisect import bisect_right
from typing import Literal, NamedTuple

from agentx_models.base import Record
from agentx_models.knowledge import EntityFact

Access = Literal["public", "shared", "private"]
BlockKind = Literal["heading", "paragraph", "item", "row", "code", "html"]
Dialect = Literal["markdown", "obsidian", "mdx", "text", "rst", "asciidoc"]
ConvertedFormat = Literal["html", "pdf", "docx", "ipynb"]

MARKDOWN_DIALECTS = ("markdown", "obsidian", "mdx")

PLAIN_STORE = ""
SHARED_STORE = "shared"
KNOWLEDGE_STORE = "knowledge"


class PageFile(NamedTuple):
    """A page as a folder listing knows it, before it is opened."""

    key: str
    """Unique within the wiki."""
    store: str
    """Whose pages it is among. Opaque outside `agentx_core.wiki`."""
    path: str
    """Within the store, with forward slashes."""
    location: str
    """On disk."""
    stamp: str
    """Differs whenever the file may have changed."""


class Page(Record):
    """An opened page. All of its text has been through the secret screen."""

    key: str
    store: str
    path: str
    title: str
    type: str | None = None
    description: str | None = None
    tags: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    language: str | None = None
    last_updated: str | None = None
    owner: str | None = None
    access: Access = "public"
    shared_with: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    """Every normalised name by which a link can point here."""
    links: tuple[str, ...] = ()
    """The normalised names that this page links to, in order."""
    lines: tuple[str, ...] = ()
    """Every line of the file as stored, or of its converted text, with the header: N is `lines[N - 1]`."""
    body_start: int = 1
    """The number of the first line after the header."""
    content_hash: str = ""
    """What a summary is tied to: AgentX's hash of the title and the body."""
    header_problem: str | None = None
    dialect: Dialect = "markdown"
    """The syntax of `lines`."""
    converted_from: ConvertedFormat | None = None
    """The format of the file, if `lines` is the output of a converter."""
    locators: tuple[tuple[int, str], ...] = ()
    """The first line and the label of each page, cell or section of a converted document, in order."""
    fact: EntityFact | None = None
    """Set when the page stands for one entity fact. Then `lines` is empty but for that fact's text."""

    @property
    def is_markdown(self) -> bool:
        """Whether `lines` is Markdown, as stored or as converted."""
        return self.dialect in MARKDOWN_DIALECTS

    def text(self, line_start: int, line_end: int) -> str:
        return "\n".join(self.lines[line_start - 1 : line_end])

    def get_locator(self, line: int) -> str | None:
        """Return where `line` is in a converted document: "page 3", "cell 4" or a section's heading.

        Returns None for a file that is cited by line.
        """
        if not self.locators:
            return None
        index = bisect_right(self.locators, line, key=lambda locator: locator[0])
        return self.locators[max(index - 1, 0)][1]


class Block(NamedTuple):
    """A heading, paragraph, list item, table row or code block. Lines are 1-based and inclusive."""

    kind: BlockKind
    line_start: int
    line_end: int
    heading_path: tuple[str, ...]


class SkippedPage(Record):
    """A file that could not be read as a page."""

    path: str
    reason: str


class SkippedDocument(SkippedPage):
    """A document of a type that this install does not read. Warnings group these by `reason`."""


class Summary(Record):
    """A line of `_summaries.json`."""

    s: str
    hash: str = ""
    """The `content_hash` of the page that it was written for."""
    at: str = ""
    mode: Literal["model", "extractive"] = "model"
    """An extractive line was taken from the page, and is due again once there is a model."""


class SummaryReport(Record):
    """What a run of the summarize flow did in one store."""

    agent: str | None
    """`shared` for the shared store, and None for a plain folder."""
    pages: int
    due: int
    written: int = 0
    failed: int = 0
    removed: int = 0
    mode: Literal["model", "extractive"]
    warnings: tuple[str, ...] = ()


class ListedPage(Record):
    path: str
    """As the viewer cites it."""
    title: str
    type: str | None = None
    summary: str = ""
    last_updated: str | None = None


class NumberedLine(Record):
    number: int
    text: str


class Excerpt(Record):
    """Some or all of a page's lines."""

    path: str
    title: str
    type: str | None = None
    access: Access
    last_updated: str | None = None
    header_problem: str | None = None
    total_lines: int
    lines: tuple[NumberedLine, ...]


class CheckedNote(Record):
    """A note, and whether it says where and when it was checked."""

    file: str
    name: str
    type: str | None
    description: str
    source: str | None
    checked: str | None
    missing: tuple[Literal["source", "checked"], ...]
    problems: tuple[str, ...]


class SkippedNote(Record):
    file: str
    reason: str


class NotesReport(Record):
    agent: str
    dir: str
    notes: tuple[CheckedNote, ...]
    skipped: tuple[SkippedNote, ...]
    complete: int
    total: int


class Viewer(Record):
    """Who is asking."""

    agent: str | None = None
    """Whose rights apply. With none, only public pages are readable."""
    home: str | None = None
    """The agent whose pages count as the asker's own. It never widens access."""
    operator: bool = False
    """A person who asked to see restricted pages too."""
    is_person: bool = False
    is_peer: bool = False
    """Another machine of the mesh. It gets no entity fact: those travel by git, after a review."""


class Scope(Record):
    """The pages that a look-up may return."""

    readers: frozenset[str] | None
    """A page must list one of these as a reader. None is the operator, who reads all."""
    stores: frozenset[str]
