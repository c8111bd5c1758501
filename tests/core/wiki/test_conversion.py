import os
import stat
import time

import pytest

from agentx_core.wiki.folder import UnreadablePage
from agentx_core.wiki.formats import conversion
from agentx_core.wiki.markdown import blocks
from tests.support.documents import build_docx, build_notebook, build_pdf

SECRET_LINE = "DB_PASSWORD=Tr0ub4dor_x9"


def get_located_text(page):
    return [(page.get_locator(block.line_start), page.text(*block[1:3])) for block in blocks(page)]


def test_a_pdf_is_located_by_page(page_of):
    pdf = build_pdf(
        ["# Travel policy", "Book trains early.\nKeep receipts.", "Use <b> tags."], [], ["Fly economy."]
    )
    page = page_of(pdf, "travel.pdf")
    assert (page.title, page.converted_from) == ("Travel policy", "pdf")
    assert get_located_text(page) == [
        ("page 1", "# Travel policy"),
        ("page 1", "Book trains early.\nKeep receipts."),
        ("page 1", "Use <b> tags."),
        ("page 3", "Fly economy."),
    ]


def test_a_word_document_is_located_by_section(page_of):
    page = page_of(build_docx("Draft.", "# Leave", "# Sick leave", "Call by <nine>."), "leave.docx")
    assert page.title == "Leave"
    assert get_located_text(page)[0] == ("Leave", "Draft.")
    assert get_located_text(page)[-1] == ("Sick leave", r"Call by \<nine>.")


def test_a_notebook_is_located_by_cell(page_of):
    outputs = [{"text": ["0.93\n"]}, {"data": {"image/png": "AAAA", "text/plain": "<Figure>"}}]
    code = {"cell_type": "code", "source": ["# fit\n", "score()"], "outputs": outputs}
    notebook = build_notebook("# Model\n```\nopen", "", code, language_info={"name": "python"})
    assert get_located_text(page_of(notebook, "model.ipynb")) == [
        ("cell 1", "# Model"),
        ("cell 1", "```\nopen\n```"),
        ("cell 3", "```python\n# fit\nscore()\n```"),
        ("cell 3", "```output\n0.93\n```"),
    ]


def test_html_loses_its_navigation_and_keeps_tables_and_code(page_of):
    html = (
        "<title>Plans</title><nav>Menu</nav><script>track()</script><h2>Seats</h2><p>Z\xfcrich<p hidden>Old"
        "<table><tr><td>Plan<td>Seats<tr><td>Free<br>tier<td>3|4</table><pre>a:\n  b_c: *d</pre>"
    )
    page = page_of(html.encode("cp1252"), "plans.html")
    assert page.title == "Plans"
    assert [text for _, text in get_located_text(page)] == [
        *("## Seats", "Zürich", "| Plan | Seats |", r"| Free tier | 3\|4 |", "```\na:\n  b_c: *d\n```")
    ]
    assert page.get_locator(len(page.lines)) == "Seats"


def test_html_with_unclosed_tags_is_read_to_its_end(page_of):
    page = page_of("".join(f"<p><font size=2>Rule {number}" for number in range(700)), "rules.html")
    assert page.lines[-1] == "Rule 699"


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("a.html", "---\naccess: private\n---\n<h1>Plan</h1>"),
        ("a.html", '<meta name="access" content="private"><h1>Plan</h1>'),
        ("a.html", "<!-- access: private --><h1>Plan</h1>"),
        ("a.ipynb", build_notebook("# Plan", access="private")),
        ("a.ipynb", build_notebook({"cell_type": "raw", "source": "---\naccess: private\n---"}, "# Plan")),
        ("a.docx", build_docx("# Plan", "access: private")),
        ("a.docx", build_docx("---", "access: private", "---", "Text.")),
        ("a.pdf", build_pdf(["# Plan", "Access: private", "The plan is to grow."])),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_header_restricts_access(page_of, path, content):
    assert page_of(content, path).access == "private"


def test_secrets_are_masked_in_the_page_and_in_the_private_cache(make_wiki):
    wiki = make_wiki(
        {
            "a.html": f"<title>{SECRET_LINE}</title><p>{SECRET_LINE}",
            "a.docx": build_docx(SECRET_LINE),
            "a.pdf": build_pdf([SECRET_LINE]),
            "a.ipynb": build_notebook(
                {"cell_type": "code", "source": "env", "outputs": [{"text": SECRET_LINE}]}
            ),
        }
    )
    texts = [wiki.load(file).model_dump_json() for file in wiki.files()]
    cache_files = list((wiki.cache_dir / "converted").iterdir())
    texts += [file.read_text() for file in cache_files]
    assert len(texts) == 8 and all("DB_PASSWORD" in text and "Tr0ub4dor" not in text for text in texts)
    assert stat.S_IMODE(cache_files[0].parent.stat().st_mode) == 0o700
    assert {stat.S_IMODE(file.stat().st_mode) for file in cache_files} == {0o600}


@pytest.mark.parametrize(
    ("path", "content", "reason"),
    [
        ("a.pdf", build_pdf([]), "has no text layer"),
        ("a.pdf", build_pdf(["Text."], encrypted=True), "is encrypted"),
        ("a.pdf", b"%PDF-1.4 cut", "is damaged"),
        ("a.pdf", b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        ("a.docx", b"", "is empty"),
        ("a.docx", build_docx("Text.")[:-30], "is damaged"),
        ("a.docx", b"\xd0\xcf\x11\xe0\xa1\xb1", "is encrypted"),
        ("a.ipynb", b"{", "is not a notebook"),
        ("a.ipynb", b'{"cells": [1]}', "probably damaged"),
        ("a.html", b"<script>app()</script>", "has no text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_failure_names_its_cause_and_does_not_affect_the_next_document(make_wiki, path, content, reason):
    wiki = make_wiki({path: content, "b.ipynb": build_notebook("Text.")})
    with pytest.raises(UnreadablePage, match=reason):
        wiki.load(wiki.file(path))
    assert wiki.load(wiki.file("b.ipynb")).lines == ("Text.",)


def test_the_cache_is_keyed_by_content_and_survives_corruption(make_wiki):
    wiki = make_wiki({"a.ipynb": build_notebook("One."), "copy.ipynb": build_notebook("One.")})
    wiki.load(wiki.file("a.ipynb"))
    (cache_file,) = (wiki.cache_dir / "converted").iterdir()
    cache_file.write_text('{"text": "Cached."}')
    assert wiki.load(wiki.file("copy.ipynb")).lines == ("Cached.",)
    cache_file.write_text("{")
    assert wiki.load(wiki.file("copy.ipynb")).lines == ("One.",)
    (wiki.root / "a.ipynb").write_bytes(build_notebook("Two."))
    assert wiki.load(wiki.file("a.ipynb")).lines == ("Two.",)


def test_a_timeout_is_reported_and_retried_after_the_failure_expires(make_wiki, monkeypatch):
    wiki = make_wiki({"a.html": "<p>Text.</p>"})
    with monkeypatch.context() as patch:
        patch.setattr(conversion, "TIMEOUT_SECONDS", 0.001)
        with pytest.raises(UnreadablePage, match=r"within the limit of 0\.001 s"):
            wiki.load(wiki.file("a.html"))
    with pytest.raises(UnreadablePage):
        wiki.load(wiki.file("a.html"))
    for cache_file in (wiki.cache_dir / "converted").iterdir():
        os.utime(cache_file, (0, time.time() - 3601))
    assert wiki.load(wiki.file("a.html")).lines == ("Text.",)


def test_a_worker_that_exited_while_idle_is_replaced(page_of):
    page_of(build_notebook("One."), "a.ipynb")
    conversion._get_worker(os.getpid())._process.wait(30)
    assert page_of(build_notebook("Two."), "b.ipynb").lines == ("Two.",)
