"""Each link within the repository leads to a file, and to a heading in it."""

from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

from tests.docs.pages import Page, all_pages


def dead_links(page):
    return [f"{page.name}:{line}: {link}" for line, link in page.links() if _is_dead(page, urlsplit(link))]


def _is_dead(page, link):
    if link.scheme:
        return False
    target = (page.path.parent / unquote(link.path)).resolve() if link.path else page.path
    has_headings = link.fragment and target.suffix == ".md"
    return not target.exists() or (has_headings and unquote(link.fragment) not in _anchors(target))


@cache
def _anchors(path):
    return Page(path, Path(path.anchor)).anchors()


def test_every_link_leads_somewhere():
    if dead := [link for page in all_pages() for link in dead_links(page)]:
        pytest.fail("\n".join(dead), pytrace=False)
