import zipfile

from agentx_core.wiki import reading
from agentx_core.wiki.formats import conversion
from tests.limits.inputs import grow
from tests.limits.table import trial
from tests.support.documents import WORD_NAMESPACE, build_notebook


def get_skip_reasons(project):
    return {file["path"]: file["reason"] for file in project.json("wiki", "index")["skipped"]}


@trial(
    "An HTML, PDF, Word or notebook file",
    conversion.MAX_DOCUMENT_BYTES,
    reading.MAX_PAGE_BYTES,
    lowered={conversion: {"MAX_DOCUMENT_BYTES": 20_000}, reading: {"MAX_PAGE_BYTES": 10_000}},
)
def document_size(project):
    max_bytes, max_text_bytes = conversion.MAX_DOCUMENT_BYTES, reading.MAX_PAGE_BYTES
    project.write("docs/at.ipynb", build_notebook("zebra").ljust(max_bytes))
    project.write("docs/past.ipynb", build_notebook("zebra").ljust(max_bytes + 1))
    grow(project.write("docs/far.pdf", "%PDF"))
    project.write("docs/text-at.ipynb", build_notebook("zebra".rjust(max_text_bytes)))
    project.write("docs/text-past.ipynb", build_notebook("zebra".rjust(max_text_bytes + 1)))
    assert get_skip_reasons(project) == {
        "far.pdf": f"is over the limit of {max_bytes:,} bytes",
        "past.ipynb": f"is over the limit of {max_bytes:,} bytes",
        "text-past.ipynb": f"has more text than the limit of {max_text_bytes:,} bytes",
    }
    assert sorted(project.found("zebra")) == ["at.ipynb", "text-at.ipynb"]


@trial(
    "Memory to convert a document",
    conversion.MAX_MEMORY_BYTES,
    lowered={conversion: {"MAX_MEMORY_BYTES": 100_000_000}},
)
def conversion_memory(project):
    with (
        zipfile.ZipFile(
            project.write("docs/bomb.docx", ""), "w", zipfile.ZIP_DEFLATED, compresslevel=1
        ) as archive,
        archive.open("word/document.xml", "w") as part,
    ):
        part.write(f"<w:document {WORD_NAMESPACE}>".encode())
        for _ in range(conversion.MAX_MEMORY_BYTES // 1_000_000):
            part.write((b"<w:t>" + b"a" * 1000 + b"</w:t>") * 1000)
    project.write("docs/next.ipynb", build_notebook("zebra"))
    assert f"{conversion.MAX_MEMORY_BYTES:,} bytes of memory" in get_skip_reasons(project)["bomb.docx"]
    assert project.found("zebra") == ["next.ipynb"]
