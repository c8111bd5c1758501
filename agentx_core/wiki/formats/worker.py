"""The converter process. It converts documents until its input ends or it is idle.

Usage: `worker.py MAX_MEMORY_BYTES MAX_TEXT_BYTES TIMEOUT_SECONDS`. A request is the line `FORMAT BYTE_COUNT`
followed by the document, and a response is one line of JSON. The script imports nothing from this project,
so that it starts quickly, and imports each library only for the format that needs it.
"""

import ctypes
import gc
import io
import json
import math
import re
import resource
import select
import signal
import statistics
import sys
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Any, NamedTuple

_ACCESS_KEYS = ("access", "owner", "shared_with", "shared-with", "visibility", "private")
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(?=[^\n]*:)(.*?\n)---[ \t]*(?:\n|$)", re.DOTALL)
_CONTROL_CHARACTERS = re.compile("[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff\ufeff\ufffe\uffff]")
_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
_NON_CONTENT = (
    "head, script, style, noscript, template, svg, iframe, object, nav, button, select, body > footer,"
    " [hidden], [role=navigation], [role=search], a.headerlink, a.hash-link, td.linenos, span.linenos"
)
_PLACEHOLDER_TITLE = re.compile(r"untitled|microsoft |powerpoint |slide \d|\S*$|.*\.\w{2,4}$", re.IGNORECASE)
_WORD_STYLE_MAP = r"""
p[style-name='Title'] => h1:fresh
p[style-name^='Code'] => pre:separator('\n')
p[style-name='Source Code'] => pre:separator('\n')
p[style-name='HTML Preformatted'] => pre:separator('\n')
"""
_IDLE_SECONDS = 5
_MAX_OUTPUT_LINES = 20
_MAX_OUTPUT_LINE_CHARS = 500


class ConversionError(Exception):
    """The message continues a sentence that starts with the file's path."""


class Document(NamedTuple):
    parts: Iterable[tuple[str, str]]
    """The locator and the text of each page or cell. The locator is empty where headings serve as such."""
    title: str = ""
    header: str = ""
    """YAML lines for the front matter."""


class PdfLine(NamedTuple):
    text: str
    font_size: float
    left: float
    first_baseline: float
    last_baseline: float
    """Differs from `first_baseline` where PDFium joined two lines at a hyphen."""


def convert_html(data: bytes) -> Document:
    from bs4.dammit import EncodingDetector, UnicodeDammit

    declared_encoding = EncodingDetector.find_declared_encoding(data, is_html=True) or "windows-1252"
    html = UnicodeDammit(data, user_encodings=["utf-8", declared_encoding]).unicode_markup or ""
    if "\0" in html:
        raise ConversionError("is binary, or UTF-16 with no byte order mark")
    header, html = _split_front_matter(_normalize_newlines(html))
    document = _convert_markup(html)
    return document._replace(header=header + document.header)


def convert_docx(data: bytes) -> Document:
    import mammoth  # type: ignore[import-untyped]

    if data.startswith(_OLE_SIGNATURE):
        raise ConversionError("is encrypted with a password, or is a Word 97 file")
    if not zipfile.is_zipfile(io.BytesIO(data)):
        raise ConversionError("is damaged, or is not a Word document")
    result = mammoth.convert_to_html(
        io.BytesIO(data),
        style_map=_WORD_STYLE_MAP,
        convert_image=lambda image: [],
        include_embedded_style_map=False,
        external_file_access=False,
    )
    return _convert_markup(result.value)


def _convert_markup(html: str) -> Document:
    from bs4 import BeautifulSoup, Comment
    from markdownify import MarkdownConverter

    class Converter(MarkdownConverter):
        def escape(self, text: str, parent_tags: Any) -> str:
            # Escaped underscores or asterisks would hide tokens and passwords from the secret screen.
            return re.sub(r"<(?=[A-Za-z/!])|^#(?=#* )|^`(?=``)", r"\\\g<0>", text)

    soup = BeautifulSoup(html, "lxml")
    title = soup.title.get_text() if soup.title else ""
    header = _format_access_fields(
        (str(tag["name"]), tag["content"]) for tag in soup.select("meta[name][content]")
    )
    for comment in soup.find_all(string=lambda text: isinstance(text, Comment)):
        if request := re.fullmatch(r"\s*(access|visibility)\s*:\s*(\w+)\s*", str(comment)):
            header += _format_access_fields([(request[1], request[2])])
    for tag in soup.select(_NON_CONTENT):
        tag.extract()
    for tag in soup.select("img"):
        tag.replace_with(str(tag.get("alt") or ""))
    for tag in soup.select("a[href^='#'], a[href^='data:'], a[href^='javascript:']"):
        tag.unwrap()
    for tag in soup.select("td, th"):
        # A pipe would end the cell in Markdown.
        for text in tag.find_all(string=re.compile(r"(?<!\\)\|")):
            text.replace_with(str(text).replace("|", r"\|"))
    main = soup.select("main, [role=main]")
    converter = Converter(heading_style="atx", bullets="-", table_infer_header=True)
    markdown = converter.convert_soup(main[0] if len(main) == 1 else soup)
    return Document([("", markdown)], title, header)


def convert_pdf(data: bytes) -> Document:
    import pypdfium2  # type: ignore[import-untyped]

    try:
        pdf = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise ConversionError("is encrypted, and needs a password to open") from None
        raise ConversionError("is damaged, or is not a PDF") from None
    pages = []
    for page in pdf:
        pages.append(list(_read_pdf_lines(page.get_textpage(), pypdfium2.raw)))
        page.close()
    char_counts = Counter[float]()
    for line in (line for lines in pages for line in lines):
        char_counts[line.font_size] += len(line.text)
    if not char_counts:
        raise ConversionError("has no text layer: it is a scan or an image, and needs OCR")
    body_size = char_counts.most_common(1)[0][0]
    heading_sizes = sorted((size for size in char_counts if size >= body_size * 1.15), reverse=True)
    title = ""
    with suppress(UnicodeError):
        title = pdf.get_metadata_value("Title").strip()
    parts = [
        (f"page {number}", "\n\n".join(_format_pdf_paragraph(p, heading_sizes) for p in _group_lines(lines)))
        for number, lines in enumerate(pages, 1)
    ]
    if _PLACEHOLDER_TITLE.match(title):
        first_heading = re.match(r"#{1,2} (?!\d|(?:Table of )?Contents\n)(.+)", parts[0][1])
        title = first_heading[1] if first_heading else ""
    return Document(parts, title)


def _read_pdf_lines(text_page: Any, pdfium: Any) -> Iterator[PdfLine]:
    def get_origin(char_index: int) -> tuple[float, float]:
        x, y = ctypes.c_double(), ctypes.c_double()
        pdfium.FPDFText_GetCharOrigin(text_page, char_index, x, y)
        return x.value, y.value

    def get_font_size(char_index: int) -> float:
        matrix = pdfium.FS_MATRIX()
        pdfium.FPDFText_GetMatrix(text_page, char_index, matrix)
        size = pdfium.FPDFText_GetFontSize(text_page, char_index) * math.hypot(matrix.c, matrix.d)
        return float(round(size * 2) / 2)

    for match in re.finditer(r"\S(?:[^\r\n]*\S)?", text_page.get_text_range(errors="replace")):
        first, last = (
            pdfium.FPDFText_GetCharIndexFromTextIndex(text_page, index)
            for index in (match.start(), match.end() - 1)
        )
        left, baseline = get_origin(first)
        yield PdfLine(
            match[0], min(get_font_size(first), get_font_size(last)), left, baseline, get_origin(last)[1]
        )


def _group_lines(lines: list[PdfLine]) -> list[list[PdfLine]]:
    """Group a page's lines into paragraphs by line spacing, font size and first-line indent."""
    spacings = [
        (previous.last_baseline - line.first_baseline) / (line.font_size or 1)
        for previous, line in pairwise(lines)
    ]
    line_spacings = sorted(spacing for spacing in spacings if 0.9 < spacing < 2.5)
    line_spacing = statistics.median_low(line_spacings[: len(line_spacings) // 2 + 1] or [1.2])
    paragraphs = [[line] for line in lines[:1]]
    for (previous, line), spacing in zip(pairwise(lines), spacings, strict=True):
        is_indented = line.left - previous.left > line.font_size * 0.8 and previous.text.endswith(
            (".", "?", "!")
        )
        is_resized = abs(line.font_size - previous.font_size) > line.font_size * 0.12
        is_separated = spacing > line_spacing * 1.2 or spacing < -1
        # A sentence that continues in lower case stays whole, whatever the layout is.
        is_continued = line.text[0].islower() and previous.text[-1].isalpha() and not is_resized
        if (is_separated or is_resized or is_indented) and not (is_continued and spacing < 2.5):
            paragraphs.append([])
        paragraphs[-1].append(line)
    return paragraphs


def _format_pdf_paragraph(lines: list[PdfLine], heading_sizes: list[float]) -> str:
    text = " ".join(line.text for line in lines)
    is_title_like = len(text) <= 120 and any(map(str.isalpha, text)) and not text.endswith((".", ",", ";"))
    if lines[0].font_size in heading_sizes and is_title_like:
        return f"{'#' * min(heading_sizes.index(lines[0].font_size) + 1, 6)} {text}"
    # The indent keeps a comment in a code listing from being read as a heading.
    return "\n".join(f" {line.text}" if line.text.startswith("#") else line.text for line in lines)


def convert_notebook(data: bytes) -> Document:
    try:
        notebook = json.loads(data)
        cells = notebook["cells"] if "cells" in notebook else notebook["worksheets"][0]["cells"]
    except (ValueError, LookupError, TypeError):
        raise ConversionError("is not a notebook: it is not valid JSON, or has no cells") from None
    metadata = notebook.get("metadata") or {}
    language = (metadata.get("language_info") or {}).get("name") or (metadata.get("kernelspec") or {}).get(
        "language"
    )
    header, parts = "", []
    for number, cell in enumerate(cells, 1):
        source = _join_lines(cell.get("source") or cell.get("input") or "")
        if cell.get("cell_type") == "code":
            blocks = [_format_code(source, re.sub(r"[^\w+#-]", "", str(language or "")))]
            blocks += (
                _format_code(_get_output_text(output), "output") for output in cell.get("outputs") or ()
            )
            source = "\n\n".join(filter(None, blocks))
        else:
            if number == 1:
                header, source = _split_front_matter(source)
            source = re.sub(r"data:[\w/+.-]{1,60};base64,[\w+/=]+", "", source)
            # An unclosed fence ends with its cell.
            if len(fences := re.findall(r"^ {0,3}(`{3,})[^`\n]*$", source, re.MULTILINE)) % 2:
                source += f"\n{fences[-1]}"
        parts.append((f"cell {number}", source))
    return Document(parts, str(metadata.get("title") or ""), header + _format_access_fields(metadata.items()))


def _get_output_text(output: dict[str, Any]) -> str:
    """Return the first lines of a text output. A long line is omitted: truncation could unmask a secret."""
    data = output.get("data") or {}
    if any(media_type.startswith("image/") for media_type in data):
        return ""
    text = re.sub(
        r"\x1b\[[\d;]*[A-Za-z]", "", _join_lines(output.get("text") or data.get("text/plain") or "")
    )
    lines = text.strip("\n").split("\n")
    retained = [line if len(line) <= _MAX_OUTPUT_LINE_CHARS else "…" for line in lines[:_MAX_OUTPUT_LINES]]
    return "\n".join(retained + ["…"] * (len(lines) > _MAX_OUTPUT_LINES))


def _join_lines(source: str | list[str]) -> str:
    return _normalize_newlines("".join(source))


def _format_code(code: str, language: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return "\n".join([fence + language, code.rstrip("\n"), fence]) if code.strip() else ""


def _normalize_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _split_front_matter(text: str) -> tuple[str, str]:
    match = _FRONT_MATTER.match(text)
    return (match[1], text[match.end() :]) if match else ("", text)


def _format_access_fields(fields: Iterable[tuple[str, Any]]) -> str:
    return "".join(
        f"{key.lower()}: {json.dumps(value)}\n" for key, value in fields if key.lower() in _ACCESS_KEYS
    )


def _serialize_document(document: Document, max_text_bytes: int) -> dict[str, Any]:
    """Join the parts of `document`, and record the first line of each."""
    lines = (
        ["---", *_CONTROL_CHARACTERS.sub("", document.header).split("\n")[:-1], "---"]
        if document.header
        else []
    )
    header_line_count, locators = len(lines), []
    for locator, source in document.parts:
        if (text := _CONTROL_CHARACTERS.sub("", _normalize_newlines(source)).strip("\n")).strip():
            lines += [""] * bool(lines)
            locators += [(len(lines) + 1, locator)] * bool(locator)
            lines += text.split("\n")
    if len(lines) == header_line_count:
        raise ConversionError("has no text")
    text = "\n".join(lines)
    if len(text.encode()) > max_text_bytes:
        raise ConversionError(f"has more text than the limit of {max_text_bytes:,} bytes")
    return {"text": text, "title": _CONTROL_CHARACTERS.sub("", document.title), "locators": locators}


def _restrict_process(max_memory_bytes: int) -> None:
    """Limit memory, make SIGALRM fatal even within native code, and disable Python's sockets."""

    def reject_io(event: str, arguments: tuple[Any, ...]) -> None:
        if event.startswith("socket."):
            raise PermissionError(f"{event} is disabled in the converter")

    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGALRM])
    for limit, value in ((resource.RLIMIT_CORE, 0), (resource.RLIMIT_DATA, max_memory_bytes)):
        # This fails if the inherited hard limit is lower, and that limit then applies.
        with suppress(ValueError, OSError):
            resource.setrlimit(limit, (value, value))
    sys.addaudithook(reject_io)


_CONVERTERS: dict[str, Callable[[bytes], Document]] = {
    "html": convert_html,
    "pdf": convert_pdf,
    "docx": convert_docx,
    "ipynb": convert_notebook,
}


def _convert_document(
    file_format: str, data: bytes, max_memory_bytes: int, max_text_bytes: int
) -> dict[str, Any]:
    try:
        if not data:
            raise ConversionError("is empty")
        if data.startswith(b"version https://git-lfs"):
            raise ConversionError("is a Git LFS pointer: run `git lfs pull`")
        return _serialize_document(_CONVERTERS[file_format](data), max_text_bytes)
    except ConversionError as error:
        return {"error": str(error)}
    except MemoryError:
        pass  # The response is built after the traceback has released the memory.
    except RecursionError:
        return {"error": "is nested too deeply to convert"}
    except Exception as error:
        if not str(error).startswith("out of memory"):  # Expat's form of MemoryError.
            # The exception's message may quote the document, whose access is unknown.
            cause = error.name if isinstance(error, ImportError) else "it is probably damaged"
            return {"error": f"cannot be converted ({type(error).__name__}: {cause})"}
    return {"error": f"needs more than the limit of {max_memory_bytes:,} bytes of memory to convert"}


def main() -> None:
    max_memory_bytes, max_text_bytes, timeout_seconds = int(sys.argv[1]), int(sys.argv[2]), float(sys.argv[3])
    _restrict_process(max_memory_bytes)
    sys.setrecursionlimit(10_000)  # Each unclosed tag of hand-written HTML nests the rest of the file.
    requests, responses, sys.stdout = sys.stdin.buffer, sys.stdout, sys.stderr
    while select.select([requests], [], [], _IDLE_SECONDS)[0] and (request := requests.readline()):
        signal.setitimer(signal.ITIMER_REAL, timeout_seconds)
        file_format, byte_count = request.decode().split()
        result = _convert_document(
            file_format, requests.read(int(byte_count)), max_memory_bytes, max_text_bytes
        )
        signal.setitimer(signal.ITIMER_REAL, 0)
        print(json.dumps(result), file=responses, flush=True)
        gc.collect()


if __name__ == "__main__":
    main()
