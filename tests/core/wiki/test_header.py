import hashlib

import pytest

from agentx_core.wiki.passages import split_passages
from agentx_core.wiki.reading import content_hash

BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))


def test_yaml_values_stay_text(page_of):
    header = "title: NO\ntype: 1.10\ntags: [on, 007, '#x']\naliases:\n  - 2026-01-01\nlang: no"
    page = page_of(f"---\n{header}\ndescription: >\n  A\n  b\nupdated: 2026-03-04T05:06:07Z\n---\nText")
    assert (page.title, page.type, page.language, page.description) == ("NO", "1.10", "no", "A b")
    assert (page.tags, page.aliases, page.last_updated) == (("on", "007", "x"), ("2026-01-01",), "2026-03-04")


def test_toml(page_of):
    page = page_of('+++\ntitle = "Hugo"\ntags = ["a", "b"]\ndate = 2026-01-02\n+++\nText')
    assert (page.title, page.tags, page.last_updated, page.body_start) == (
        "Hugo",
        ("a", "b"),
        "2026-01-02",
        6,
    )


def test_a_broken_header_keeps_its_title_and_names_the_line(page_of):
    page = page_of("---\ntags: [a]\ntitle: Rollback: step two\n---\nText")
    assert (page.title, page.tags, page.body_start) == ("Rollback: step two", ("a",), 5)
    assert page.header_problem.startswith("line 3: ")


@pytest.mark.parametrize(
    ("header", "problem"),
    [
        (f"---\n{BOMB}---", "expands to more than"),
        ("---\na: &a [*a]\n---", "line 2"),
        ("---\na: " + "[" * 50_000 + "\n---", "nest"),
        ("---\na: " + "[" * 30 + "]" * 30 + "\n---", "nested more than"),
        ("+++\na = " + "[" * 50_000 + "\n+++", "nested more than"),
        ("+++\n" + "a." * 40_000 + "b = 1\n+++", "nested more than"),
        ("---\na: " + "x" * 200_000 + "\n---", "over the limit"),
        ("---\ntitle: T", "line 1: the header is never closed"),
        ("---\na: 1\na: 2\n---", "line 3: the key is given twice"),
    ],
    ids=lambda text: text[:20],
)
def test_a_refused_header_leaves_the_body_searchable(page_of, header, problem):
    page = page_of(f"{header}\nplum-otter\n")
    assert problem in page.header_problem and "plum-otter" in split_passages(page)[-1].text


@pytest.mark.parametrize("between", ["Some prose here.", "# A heading", "- one\n- two"])
def test_text_between_two_rules_is_body(page_of, between):
    page = page_of(f"---\n{between}\n---\nMore")
    assert (page.body_start, page.header_problem) == (1, None)


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("# The *real* `one` {#id}\n", "The real one"),
        ("Title\n===\n", "Title"),
        ("```\n# no\n```\n", "page"),
        ("", "page"),
    ],
)
def test_the_title_falls_back_to_the_heading_and_then_the_name(page_of, text, title):
    assert page_of(text).title == title


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(page_of, encoding):
    text = "---\ntitle: Café\n---\n“Déjà” vu"
    assert page_of(text.replace("\n", "\r\n").encode(encoding)) == page_of(text)


def test_secrets_are_masked_everywhere_but_in_the_hash(page_of):
    url = "postgres://app:made-up-pw9@db.example/x"
    body = f"# At {url}\n\nSee [[{url}]]."
    page = page_of(f"---\ndescription: {url}\ntags: [{url}]\nrelated: [{url}]\n---\n{body}")
    assert "made-up-pw9" not in page.model_dump_json() and len(page.lines) == 8
    assert page.content_hash == content_hash(f"At {url}", body)


def test_the_hash_trims_as_javascript_does():
    assert content_hash("T", "\ufeff \x85x\x1c\n") == hashlib.sha1("T\n\x85x\x1c".encode()).hexdigest()[:16]
