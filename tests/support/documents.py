"""Builders of minimal PDF, Word and notebook files."""

import io
import json
import zipfile
from xml.sax.saxutils import escape

WORD_NAMESPACE = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def build_pdf(*pages, encrypted=False):
    """Each page is a list of paragraphs. A paragraph that starts with `# ` is set in a larger font."""
    page_ids = " ".join(f"{4 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{page_ids}] /Count {len(pages)} >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ]
    for paragraphs in pages:
        stream, y = "", 750
        for paragraph in paragraphs:
            font_size = 18 if paragraph.startswith("# ") else 10
            for line in paragraph.removeprefix("# ").split("\n"):
                stream += f"BT /F1 {font_size} Tf 72 {y} Td ({line}) Tj ET\n"
                y -= 12
            y -= 20
        objects.append(
            "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources << /Font << /F1 3 0 R >> >> "
            f"/Contents {len(objects) + 2} 0 R >>"
        )
        objects.append(f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream")
    objects.append(f"<< /Filter /Standard /V 1 /R 2 /P -4 /O <{'11' * 32}> /U <{'22' * 32}> >>")
    body, xref = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        xref += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    encryption = f"/Encrypt {len(objects)} 0 R /ID [<00> <00>]" if encrypted else ""
    trailer = (
        f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R {encryption} >>\nstartxref\n{len(body)}\n%%EOF\n"
    )
    return (body + xref + trailer).encode("latin-1")


def build_docx(*paragraphs):
    """A paragraph that starts with `# ` has the style Heading 1."""
    heading_style = '<w:pPr><w:pStyle w:val="Heading1"/></w:pPr>'
    body = "".join(
        f"<w:p>{heading_style * text.startswith('# ')}"
        f"<w:r><w:t>{escape(text.removeprefix('# '))}</w:t></w:r></w:p>"
        for text in paragraphs
    )
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(
            "word/document.xml", f"<w:document {WORD_NAMESPACE}><w:body>{body}</w:body></w:document>"
        )
    return buffer.getvalue()


def build_notebook(*cells, **metadata):
    """A cell is Markdown source, or a dictionary in the notebook format."""
    cells = [{"cell_type": "markdown", "source": cell} if isinstance(cell, str) else cell for cell in cells]
    return json.dumps({"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}).encode()
