"""What the index holds for a page: one document for the whole, and one for each chunk."""

import hashlib
import json
import re
from typing import NamedTuple

from tantivy import Document, Schema, SchemaBuilder

from agentx_core.search.analysis import index_terms, spellings, stemming_language, without_markup
from agentx_core.search.languages import latin_language
from agentx_core.search.passage_records import PassageRecord, build_passage_record
from agentx_core.wiki.access import readers_of
from agentx_core.wiki.passages import Passage, split_passages
from agentx_models.pages import Page, PageFile
from agentx_models.search import Entry

# A field is weighted by repeating it, so that one saturation applies to all of a term's occurrences (BM25F).
_TITLE_REPEATS = 3
_LABEL_REPEATS = 2
_MAX_CONTEXT_CHARS = 1000
# tantivy drops a term of over 65,530 bytes, and such a page could never be replaced.
_MAX_TERM_CHARS = 1000
_LINK_TEXT = re.compile(r"\[\[[^\]\n]{1,200}\]\]|\[[^\]\n]{1,200}\](?=\()")

ANY = "1"
"""Every document holds it, so its frequency is the count that tantivy scores with: deleted ones too."""


def _schema(*, number: str, labels: tuple[str, ...], with_spellings: bool) -> Schema:
    builder = SchemaBuilder()
    builder.add_unsigned_field("id", indexed=True, fast=True)
    builder.add_unsigned_field(number, indexed=True, fast=True)
    builder.add_text_field("terms", tokenizer_name="whitespace", index_option="freq")
    builder.add_bytes_field("data", stored=True)
    for name in ("any", "store", "reader", *labels):
        builder.add_text_field(name, tokenizer_name="raw", index_option="basic")
    if with_spellings:
        builder.add_text_field("spellings", tokenizer_name="whitespace", index_option="basic")
    return builder.build()


PAGE_SCHEMA = _schema(number="links", labels=("language", "name", "link", "unreadable"), with_spellings=True)
CHUNK_SCHEMA = _schema(number="digest", labels=(), with_spellings=False)


class Documents(NamedTuple):
    page: Document
    chunks: list[Document]


def version_id(file: PageFile, summary_stamp: str) -> int:
    """A number for this state of this file. It joins a page to its chunks, and tells what is indexed."""
    return number_for(f"{file.key}\0{file.stamp}\0{summary_stamp}")


def number_for(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=7).digest())


def label(text: str) -> str:
    """Text as an exact-match field holds it."""
    return text[:_MAX_TERM_CHARS].encode(errors="backslashreplace").decode()


def page_documents(page_id: int, page: Page, summary: str) -> Documents:
    parts = split_passages(page)
    texts = [without_markup(part.text) for part in parts]
    body = "\n".join(texts)
    language = latin_language(page.language) or stemming_language(body)
    names = " ".join([page.title, *page.aliases])
    # A summary that is only the lead sentence says nothing that the body does not.
    written = "" if summary[:40].rstrip("…") in " ".join(body[:2000].split()) else summary
    described = "" if page.description == summary else page.description or ""
    labels = " ".join([*page.tags, written, described])
    file_name = re.sub(r"[-_]", " ", page.path.rpartition("/")[2].rpartition(".")[0])
    name_terms, label_terms = index_terms(names, language), index_terms(labels, language)
    file_terms = index_terms(file_name, language)
    text_terms = [index_terms(text, language) for text in texts]

    access = {"store": [label(page.store)], "reader": [label(reader) for reader in readers_of(page)]}
    entry = Entry(**{field: getattr(page, field) for field in _FROM_PAGE}, summary=summary)
    weighted = [name_terms] * _TITLE_REPEATS + [label_terms] * _LABEL_REPEATS
    whole = _document(
        page_id,
        {"links": _link_percent(parts, body)},
        dict(entry),
        terms=[" ".join([*weighted, file_terms, *text_terms])],
        spellings=[spellings(f"{names} {labels} {body}")],
        language=[language],
        name=[label(name) for name in page.names],
        link=[label(link) for link in page.links],
        **access,
    )
    pieces = []
    only_once = " ".join([label_terms, *sorted(set(file_terms.split()) - set(name_terms.split()))])
    for number, (part, terms) in enumerate(zip(parts, text_terms, strict=True)):
        headings = " ".join(heading for heading in part.heading_path if heading != page.title)
        context = f"{name_terms[:_MAX_CONTEXT_CHARS]} {index_terms(headings, language)}"
        if number == 0:
            context += f" {only_once}"
        record = build_passage_record(page, part)
        context += f" {index_terms(record.scope_text, language)}"
        digest = number_for("\0".join([page.title, *part.heading_path, record.scope_text, record.text]))
        pieces.append(_document(page_id, {"digest": digest}, record, terms=[f"{context} {terms}"], **access))
    return Documents(whole, pieces)


def statement_documents(id: int, entry: Entry, keywords: str, readers: list[str]) -> Documents:
    """For text too short to cut up: the entry's `summary`, under its title. `keywords` count once."""
    text, language = entry.summary, stemming_language(entry.summary)
    terms = [index_terms(f"{entry.title} {keywords} {text}", language)]
    access = {"store": [entry.store], "reader": list(map(label, readers))}
    words = [spellings(f"{entry.title} {text}")]
    whole = _document(
        id, {"links": 0}, dict(entry), terms=terms, spellings=words, language=[language], **access
    )
    record = PassageRecord((), 0, 0, None, "", "")
    return Documents(whole, [_document(id, {"digest": 0}, record, terms=terms, **access)])


def _link_percent(parts: list[Passage], body: str) -> int:
    linked = sum(len(link) for part in parts for link in _LINK_TEXT.findall(part.text))
    return min(100 * linked // max(len(body), 1), 100)


_FROM_PAGE = ("key", "store", "path", "title", "type", "last_updated")


def unreadable_documents(page_id: int, file: PageFile, reason: str) -> Documents:
    """It has no `store`, so no look-up finds it. It is kept so that the file is not parsed again."""
    stored = {"store": file.store, "path": file.path, "reason": reason}
    return Documents(_document(page_id, {}, stored, unreadable=[label(file.store)]), [])


def _document(page_id: int, numbers: dict[str, int], data: object, **fields: list[str]) -> Document:
    document = Document()
    for name, number in {"id": page_id, **numbers}.items():
        document.add_unsigned(name, number)
    document.add_text("any", ANY)
    document.add_bytes("data", json.dumps(data, ensure_ascii=False).encode(errors="replace"))
    for name, values in fields.items():
        for value in values:
            document.add_text(name, value)
    return document
