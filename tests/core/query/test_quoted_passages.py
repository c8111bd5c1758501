"""The text of an answer with no model."""

import json

import pytest

from agentx_core.answer.limits import MAX_ANSWER_CHARS
from agentx_core.wiki.display_text import strip_markup
from tests.support.asking import ask

YAML = "jobs:\n  test:\n    steps:\n      - run: make  test **/*.py\n\n\t# <b>&amp;</b>"


@pytest.mark.parametrize(
    "template",
    [
        "Configure the test job like this:\n\n{fence}\n",
        "1. Configure the test job like this:\n\n{indented}\n",
        "!!! note\n\n    Configure the test job like this:\n\n{indented}\n",
    ],
)
def test_code_is_quoted_byte_for_byte_after_its_lead_in(make_workspace, template):
    fence = f"```yaml\n{YAML}\n```"
    indented = "\n".join(line and f"    {line}" for line in fence.split("\n"))
    page = "# CI\n\n" + template.format(fence=fence, indented=indented)
    answer = ask(make_workspace({"ci.md": page}), "How do I configure the test job?")
    assert f"Configure the test job like this:\n{fence}\n[ci.md:" in answer.answer


def test_command_comes_whole_with_the_passage_that_explains_it(make_workspace):
    page = (
        "# Syncing\n\n## Extras\n\nExtras are not synced by default.\n\n## Development dependencies\n\n"
        "Development dependencies are synced by default. To leave them out:\n\n"
        "```console\n$ uv sync --no-dev\n```\n"
    )
    answer = ask(make_workspace({"sync.md": page}), "How do I skip dev dependencies when syncing?")
    assert answer.claims[0].text == (
        "Development dependencies:\nDevelopment dependencies are synced by default. To leave them out:\n"
        "```console\n$ uv sync --no-dev\n```"
    )


def test_row_of_a_long_table_has_its_header_and_is_cited_first(make_workspace):
    rows = "".join(f"| plan{number} | {number} seats<br>monthly |\n" for number in range(200))
    page = f"# Plans\n\n| Plan | Size |\n|---|---|\n{rows}"
    claim = ask(make_workspace({"plans.md": page}), "What size is plan150?").claims[0]
    assert claim.text == "| Plan | Size |\n| plan150 | 150 seats monthly |"
    assert [citation.line_start for citation in claim.citations] == [155, 3]


def test_list_that_is_longer_than_a_passage_is_quoted_whole(make_workspace):
    items = [
        f"{number}. Check that shard {number} of the ledger has drained its queue of jobs."
        for number in range(1, 27)
    ]
    items[20] = "21. Rotate the signing certificate with `certctl rotate`."
    page = "# Release\n\nA release takes these steps:\n\n" + "\n".join(items) + "\n"
    answer = ask(make_workspace({"release.md": page}), "How do I rotate the signing certificate?")
    assert answer.claims[0].text == "\n".join(["A release takes these steps:", *items])


@pytest.mark.parametrize(
    "body",
    [
        "Filler sentence about nothing. " * 400 + "The vault code is 7731. " + "More filler follows. " * 400,
        "```\n" + "x = compute(1)\n" * 600 + "# The vault code is 7731\n" + "y = compute(2)\n" * 600 + "```",
        "The vault code is 7731. "
        + "".join(f"See [this](https://example.com/{'a' * 300}{n}). " for n in range(20)),
    ],
    ids=["one line", "code", "links"],
)
def test_oversized_block_is_quoted_in_part_within_the_limit(make_workspace, body):
    answer = ask(make_workspace({"vault.md": f"# Notes\n\n{body}\n"}), "What is the vault code?")
    assert "7731" in answer.claims[0].text and len(answer.answer) <= MAX_ANSWER_CHARS
    assert all(citation.quote in body for citation in answer.citations)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("guide.rst", "Guide\n=====\n\nStart the :term:`worker` like this::\n\n    run --all\n      --now\n"),
        ("guide.adoc", "= Guide\n\nStart the *worker* like this:\n\n----\nrun --all\n  --now\n----\n"),
    ],
)
def test_other_text_formats_are_quoted_without_their_markup(make_workspace, name, text):
    claim = ask(make_workspace({name: text}), "How do I start the worker?").claims[0]
    assert claim.text == "Start the worker like this:\n```\nrun --all\n  --now\n```"


def test_notebook_is_cited_by_cell(make_workspace):
    cells = [{"cell_type": "markdown", "source": text} for text in ("# Model", "Training takes 40 minutes.")]
    notebook = json.dumps({"nbformat": 4, "metadata": {}, "cells": cells})
    answer = ask(make_workspace({"model.ipynb": notebook}), "How long does training take?")
    assert answer.answer == "Training takes 40 minutes. [model.ipynb, cell 2]"


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ('See [leave]({% page "/leave/" %}) or {% channel "people-ops" %}.', "See leave or people-ops."),
        ("Use [the portal](https://example.com/a_(b)).", "Use the portal (https://example.com/a_(b))."),
        ("Read [the guide][guide]{: .button }", "Read the guide"),
        ("a<br>b, <kbd>Ctrl</kbd>&nbsp;C", "a b, Ctrl\xa0C"),
        ("Up to 2<sup>53</sup>, for <del>60</del> **90** days", "Up to 2^53, for  90 days"),
        ("Wait 2**attempt s, pass **kwargs, read grid[row][col]",) * 2,
        ("Run git clone <source>, and write {% csrf_token %} in each form",) * 2,
        ('{% if plan == "pro" %}On.{% else %}Off.{% endif %}', ' (if plan == "pro") On. (else) Off.'),
        ("Pass <path> or `a[0][1] **x**`", "Pass <path> or `a[0][1] **x**`"),
        ("Index matrix[0][1], and match src/**/*.py", "Index matrix[0][1], and match src/**/*.py"),
    ],
)
def test_strip_markup(markdown, expected):
    assert strip_markup(markdown) == expected


def test_item_of_a_split_list_keeps_its_long_lead_in_and_its_parent(make_workspace):
    lead_in = "This policy was agreed with the legal team. " * 12 + "Contractors must never do the following:"
    items = "".join(
        f"  - Print the ledger of branch {number} without a second reader present.\n" for number in range(60)
    )
    page = f"# Policy\n\n{lead_in}\n\n- In Europe\n{items}  - Copy customer records to a laptop.\n"
    answer = ask(make_workspace({"policy.md": page}), "Can I copy customer records to a laptop?")
    (text,) = (claim.text for claim in answer.claims if "laptop" in claim.text)
    assert text.startswith("Contractors must never do the following:\n- In Europe\n")
    assert text.endswith("\n(excerpt)")


def test_parts_of_one_list_are_quoted_in_page_order(make_workspace):
    steps = "".join(
        f"{number}. Drain shard {number} of the ledger, and wait for its queue to empty.\n"
        for number in range(1, 90)
    )
    answer = ask(
        make_workspace({"steps.md": f"# Steps\n\nTo upgrade:\n\n{steps}"}), "How do I drain a shard?"
    )
    last_lines = [claim.citations[-1].line_end for claim in answer.claims]
    assert len(last_lines) > 1 and last_lines == sorted(last_lines)


def test_claim_starts_with_its_heading_path(make_workspace):
    page = "# Events\n\n## Rejected alternatives\n\n### Kafka\n\nEvents are published to a Kafka cluster.\n"
    answer = ask(make_workspace({"adr.md": page}), "Where are events published?")
    assert answer.claims[0].text.startswith("Rejected alternatives › Kafka:\n")


def test_rows_with_a_blank_key_stay_with_the_row_above(make_workspace):
    rows = "| Gateway | staging | 5 s |\n| Billing | staging | 30 s |\n| | production | 60 s |"
    page = f"# Timeouts\n\n| Service | Stage | Timeout |\n|---|---|---|\n{rows}\n"
    assert rows in ask(make_workspace({"timeouts.md": page}), "What is the Gateway timeout?").answer


def test_callout_in_a_list_item_is_prose(make_workspace):
    page = "# Uninstall\n\n1.  Remove it.\n\n    !!! tip\n\n        Check the [storage paths](storage.md).\n"
    answer = ask(make_workspace({"uninstall.md": page}), "How do I uninstall?")
    assert "Check the storage paths." in answer.answer and "```" not in answer.answer
