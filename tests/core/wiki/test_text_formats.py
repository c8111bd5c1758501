import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentx_core.query.page_passages import PagePassages
from agentx_core.query.rendering import render_passage
from agentx_core.wiki import block_tokens
from agentx_core.wiki.formats import render_lines, to_plain_text
from agentx_core.wiki.markdown import blocks, lead_sentence
from agentx_core.wiki.outline import outline
from agentx_core.wiki.passages import split_passages
from tests.support.seeded import seeded

RST = """\
.. _deploy:

========
 Deploy
========

:owner: ada

Run :command:`make` with ``--jobs``::

    make  **all**

Options
-------

.. a comment
   about zebras

- first
  continued
- second

.. code-block:: yaml
   :caption: Settings

   a:
     b: `c`_

.. warning::

   Never on a Friday.

.. envvar:: DEPLOY_KEY

   The key's name.

+------+-------+
| Plan | Seats |
+======+=======+
| Free | 3     |
+------+-------+

====  =====
Plan  Seats
====  =====
Team  10
====  =====

.. list-table::
   :header-rows: 1

   * - Plan
     - Seats
   * - Max
     - ``99``

.. toctree::

   zebras
"""
ASCIIDOC = """\
= Deploy
:product: Harbor

Run *{product}* with `--jobs`.

// zebras
[source,yaml]
----
a:
  b: *c*
== not a heading
----

[[options]]
== Options

* first
continued
* second

////
zebras
////

[WARNING]
====
Never on a Friday.
====

[cols="1,1"]
|===
|Plan |Seats

|Free
|3
|===

 $ make all
"""
TEXT = """\
Office guide
============

    The office opens at nine,
    and closes at five.

PARKING

1. Ask for a badge.
2. Park on level *2*.

  $ badge --renew
"""


def get_spans(page):
    return [(block.kind, block.line_start, block.line_end) for block in blocks(page)]


def test_rst_blocks_have_the_line_numbers_of_the_file(page_of):
    page = page_of(RST, "deploy.rst")
    assert (page.title, page.dialect, page.owner, page.get_locator(9)) == ("Deploy", "rst", "ada", None)
    assert page.lines == tuple(RST.splitlines())
    assert get_spans(page) == [
        *[("heading", 3, 5), ("paragraph", 9, 9), ("code", 11, 11), ("heading", 13, 14)],
        *[("item", 19, 20), ("item", 21, 21), ("code", 23, 27), ("paragraph", 29, 29), ("paragraph", 31, 31)],
        *[("heading", 33, 33), ("paragraph", 35, 35), ("row", 38, 38), ("row", 40, 40)],
        *[("row", 44, 44), ("row", 46, 46), ("row", 52, 53), ("row", 54, 55)],
    ]
    paths = {block.line_start: block.heading_path for block in blocks(page)}
    assert (paths[35], paths[38]) == (("Deploy", "Options", "DEPLOY_KEY"), ("Deploy", "Options"))
    assert "zebras" not in "".join(chunk.text for chunk in split_passages(page))
    assert lead_sentence(page) == "Never on a Friday."


def test_rst_is_rendered_without_markup_and_with_its_code_unchanged(page_of):
    page = page_of(RST, "deploy.rst")
    assert render_lines(page, 9, 11) == "Run `make` with `--jobs`:\n\n    make  **all**"
    assert render_lines(page, 11, 11) == "    make  **all**"
    assert render_lines(page, 23, 31) == "   a:\n     b: `c`_\n\nWarning:\n\nNever on a Friday."
    assert render_lines(page, 44, 46) == "| Plan | Seats |\n| Team | 10 |"
    assert render_lines(page, 52, 55) == "| Plan | Seats |\n| Max | `99` |"


def test_asciidoc_blocks_have_the_line_numbers_of_the_file(page_of):
    page = page_of(ASCIIDOC, "deploy.adoc")
    assert (page.title, page.dialect) == ("Deploy", "asciidoc")
    assert get_spans(page) == [
        *[("heading", 1, 1), ("paragraph", 4, 4), ("code", 8, 12), ("heading", 15, 15), ("item", 17, 18)],
        *[("item", 19, 19), ("paragraph", 25, 25), ("paragraph", 27, 27), ("row", 32, 32), ("row", 34, 35)],
        ("code", 38, 38),
    ]
    assert blocks(page)[-1].heading_path == ("Deploy", "Options")
    assert render_lines(page, 4, 12) == "Run Harbor with `--jobs`.\n\na:\n  b: *c*\n== not a heading"
    assert render_lines(page, 34, 35) == "| Free | 3 |"
    assert "zebras" not in "".join(chunk.text for chunk in split_passages(page))


def test_indented_plain_text_is_prose(page_of):
    page = page_of(TEXT, "guide.txt")
    assert page.title == "Office guide"
    assert get_spans(page) == [
        *[("heading", 1, 2), ("paragraph", 4, 5), ("heading", 7, 7)],
        *[("item", 9, 9), ("item", 10, 10), ("code", 12, 12)],
    ]
    assert blocks(page)[-1].heading_path == ("Office guide", "PARKING")
    assert render_lines(page, 10, 10) == "2. Park on level *2*."


def test_a_txt_file_with_directives_is_rst(page_of):
    assert page_of(RST, "deploy.txt").dialect == "rst"


@pytest.mark.parametrize(
    ("dialect", "source", "expected"),
    [
        ("rst", "See :ref:`the guide <deploy>` and :class:`~app.Config`.", "See the guide and `Config`."),
        ("rst", "`Docs <https://a.example/x>`_ and Python_ [1]_", "Docs (https://a.example/x) and Python"),
        ("rst", "**Bold**, 2 * 3 * 4, ``a_*b*_`` and snake_case", "Bold, 2 * 3 * 4, `a_*b*_` and snake_case"),
        ("rst", ".. versionadded:: 2.0", "Added in version 2.0"),
        ("asciidoc", "See xref:a.adoc[the guide] and <<setup,Setup>>.", "See the guide and Setup."),
        ("asciidoc", "https://a.example[Docs^], kbd:[F5], `+{a}+`", "Docs (https://a.example), F5, `{a}`"),
        ("asciidoc", "_Now_ set MAX_ROW_COUNT.(((rows)))", "Now set MAX_ROW_COUNT."),
        ("text", "Use <name> and *stars*.", "Use <name> and *stars*."),
        ("markdown", "**Bold**", "**Bold**"),
    ],
)
def test_to_plain_text_strips_inline_markup(dialect, source, expected):
    assert to_plain_text(source, dialect) == expected


@pytest.mark.parametrize(
    ("path", "text", "access"),
    [
        ("a.txt", "---\naccess: private\n---\nText.\n", "private"),
        ("a.txt", "Plan\n====\nAccess: private\n\nText.\n", "private"),
        ("a.rst", "---\naccess: private\n---\nText.\n", "private"),
        ("a.rst", ":access: private\n\nPlan\n====\n", "private"),
        ("a.rst", "Plan\n====\n\n.. meta::\n   :access: private\n", "private"),
        ("a.rst", ".. access: private\n\nPlan\n====\n", "private"),
        ("a.rst", ":access: privat\n", "private"),
        ("a.rst", ":access: shared\n:shared-with: bob\n", "shared"),
        ("a.rst", "Plan\n====\n\nWrite::\n\n  access: private\n", "public"),
        ("a.adoc", "= Plan\n:access: private\n\nText.\n", "private"),
        ("a.adoc", "= Plan\n:page-access: private\n", "private"),
        ("a.adoc", "// access: private\n= Plan\n", "private"),
        ("a.adoc", "= Plan\n\n----\naccess: private\n----\n", "public"),
    ],
)
def test_a_header_restricts_access(page_of, path, text, access):
    page = page_of(text, path)
    assert (page.access, page.shared_with) == (access, ("bob",) if access == "shared" else ())


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.txt", "The password is Tr0ub4dor-x9."),
        ("a.rst", "The password is ``Tr0ub4dor-x9``."),
        ("a.rst", "The password is :code:`Tr0ub4dor-x9`."),
        ("a.adoc", "The password is `+Tr0ub4dor-x9+`."),
        ("a.rst", ":password: Tr0ub4dor-x9"),
        ("a.adoc", ":db-password: Tr0ub4dor-x9"),
        ("a.adoc", "Password:: Tr0ub4dor-x9"),
    ],
)
def test_secrets_are_masked(page_of, path, text):
    assert "Tr0ub4dor" not in page_of(text, path).model_dump_json()


def test_bare_access_lines_in_plain_text_are_a_valid_header(page_of):
    page = page_of("Access: shared\nOwner: ada\nShared with: bob, cy\n\nText.\n", "a.txt")
    assert (page.access, page.owner, page.shared_with, page.header_problem) == (
        "shared",
        "ada",
        ("bob", "cy"),
        None,
    )


def test_text_after_the_block_limit_is_one_paragraph(page_of, monkeypatch):
    monkeypatch.setattr(block_tokens, "MAX_BLOCKS", 2)
    assert get_spans(page_of("* a\n* b\n* c\n* d\n", "a.rst"))[2:] == [("paragraph", 3, 4)]


@seeded(300)
@given(
    st.lists(st.sampled_from((RST + ASCIIDOC + TEXT).splitlines()), max_size=25).map(tuple),
    st.sampled_from(["rst", "asciidoc", "text"]),
)
def test_blocks_are_ordered_and_disjoint_for_any_lines(lines, dialect):
    previous_end = 0
    for block in outline(lines, 1, dialect).blocks:
        assert previous_end < block.line_start <= block.line_end <= len(lines)
        previous_end = block.line_end
    assert to_plain_text("\n".join(lines), dialect).count("\n") <= len(lines)


def render_answer_text(page):
    content = PagePassages(page)
    return "\n".join(render_passage(page, content, passage) for passage in content.passages)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Run:\n\n    make all\n    docker build .\n", "Run:\n```\nmake all\ndocker build .\n```"),
        ("Run:\n\tmake\n\tmake test\nThen wait.\n", "Run:\n```\nmake\nmake test\n```\nThen wait."),
        ("Hosts\nweb1   10.0.0.1\nweb22  10.0.0.2\n", "Hosts\n```\nweb1   10.0.0.1\nweb22  10.0.0.2\n```"),
        (
            "Note:\n\n    We open at nine,\n    and close at five.\n",
            "Note:\nWe open at nine, and close at five.",
        ),
        ("It is up.  We are\nnot done.  Wait.\n", "It is up. We are not done. Wait."),
        ("Bring:\n  -  a badge\n  -  a key\n", "Bring:\n  -  a badge\n  -  a key"),
    ],
)
def test_plain_text_commands_and_columns_keep_their_lines(page_of, text, expected):
    assert render_answer_text(page_of(text, "a.txt")) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (":port: 1\n\nUse {port}.\n\n:port: 2\n\nUse {port}, {x}.\n", "Use 1.\nUse 2, {x}."),
        (":port: 1\nifdef::tls[]\n:port: 2\nendif::[]\n\nUse {port}.\n", "Use {port}."),
        ("ifdef::windows[]\nUse C.\nendif::[]\nRestart.\n", "(If windows is set) Use C.\nRestart."),
        ("ifndef::a,b[]\nUse C.\nendif::[]\n", "(If a is not set and b is not set) Use C."),
        ("ifdef::a[]\n----\ndir\n----\nendif::[]\n", "If a is set:\n```\ndir\n```"),
        ("ifdef::a[:b: c]\nRestart.\n", "Restart."),
    ],
)
def test_asciidoc_answers_apply_attributes_and_conditions(page_of, text, expected):
    assert render_answer_text(page_of(text, "a.adoc")) == expected


def test_rst_list_table_is_quoted_as_rows(page_of):
    assert "| Plan | Seats |\n| Max | `99` |" in render_answer_text(page_of(RST, "deploy.rst"))
