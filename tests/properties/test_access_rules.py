"""Random pages and askers, against the two tables in docs/reference/pages.md."""

import json
import re
import shutil
from typing import NamedTuple

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from agentx_core.errors import UsageError
from agentx_core.search.index import SearchIndex
from agentx_core.wiki.access import viewer_for
from agentx_core.wiki.browse import PageNotFound, page_tree, read_page
from agentx_core.wiki.folder import open_wiki
from agentx_core.wiki.overview import backlinks
from agentx_core.workspace import open_workspace
from tests.support.asking import ask
from tests.support.seeded import seeded

# One id is the start of another.
AGENTS = st.sampled_from(["ada", "ada-2", "bob"])
MAYBE = st.none() | AGENTS


class Page(NamedTuple):
    store: str | None
    access: str | None
    owner: str | None
    shared_with: list


class Asker(NamedTuple):
    runs_as: str | None
    names: str | None
    private: bool


def may_read(asker, default, page):
    if asker.private and not asker.runs_as:
        return True
    who = asker.runs_as or asker.names or default
    access = page.access or ("shared" if page.shared_with else "public")
    if access == "public":
        return True
    return who is not None and (
        who == (page.owner or page.store) or (access == "shared" and who in page.shared_with)
    )


def write_wiki(root, pages, default, is_plain):
    """Each page links to the hub, which links to each. Returns the path of each."""
    shutil.rmtree(root, ignore_errors=True)
    home, paths = root / ("docs" if is_plain else ".agentx/wiki"), []
    home.mkdir(parents=True)
    for number, page in enumerate(pages):
        keys = {
            "access": page.access,
            "owner": page.owner,
            "shared_with": page.shared_with and json.dumps(page.shared_with),
        }
        header = "".join(f"{key}: {value}\n" for key, value in keys.items() if value)
        folder = home / (f"agents/{page.store}/graph" if page.store else "")
        folder.mkdir(parents=True, exist_ok=True)
        text = (
            f"---\ntitle: Den mark{number}\n{header}---\n\nThe otter sleeps in mark{number}. See [[Hub]].\n"
        )
        (folder / f"den{number}.md").write_text(text)
        paths.append(f"{'' if is_plain else '@' + (page.store or 'shared') + '/'}den{number}.md")
    links = " ".join(f"[[den{number}]]" for number in range(len(pages)))
    (home / "hub.md").write_text(f"---\ntitle: Hub\n---\n\nThe heron keeps the hub.\n\n{links}\n")
    settings = {
        "node": {"defaultAgent": default} if default else {},
        "wiki": {"dir": "docs"} if is_plain else {},
    }
    (root / "agentx.json").write_text(json.dumps(settings))
    return paths


def marks_in(shown):
    return {int(number) for number in re.findall(r"mark(\d)", str(shown))}


def read(wiki, path, viewer):
    try:
        return read_page(wiki, path, viewer)
    except PageNotFound:
        return None


@seeded(10)
@example(
    [Page("bob", access, "ada", ["ada-2"]) for access in ("private", "shared", "public", None, "privat")],
    [Asker(agent, "ada", False) for agent in ("ada", "ada-2", "bob")],
    "ada",
    False,
)
@given(
    st.lists(
        st.builds(
            Page,
            MAYBE,
            st.sampled_from(["private", "shared", "public", None, "privat"]),
            MAYBE,
            st.lists(AGENTS, max_size=2),
        ),
        min_size=4,
        max_size=6,
    ),
    st.lists(
        st.builds(Asker, MAYBE, MAYBE, st.sampled_from([False, False, True])),
        min_size=3,
        max_size=3,
        unique=True,
    ),
    MAYBE,
    st.booleans(),
)
def test_every_way_in_shows_what_the_rules_allow_and_no_more(
    tmp_path, monkeypatch, pages, askers, default, is_plain
):
    pages = [page._replace(store=None) for page in pages] if is_plain else pages
    paths = write_wiki(tmp_path / "wiki", pages, default, is_plain)
    for asker in askers:
        monkeypatch.setenv("AGENTX_AGENT_ID", asker.runs_as or "")
        workspace = open_workspace(tmp_path / "wiki")
        if asker.runs_as and asker.private:
            with pytest.raises(UsageError):
                viewer_for(workspace, asker.names, private=True)
            continue
        wiki, viewer = open_wiki(workspace), viewer_for(workspace, asker.names, private=asker.private)
        index, scope = SearchIndex(wiki), wiki.scope(viewer)
        index.refresh()
        hub = wiki.find("hub.md" if is_plain else "@shared/hub.md", viewer)
        allowed = {number for number, page in enumerate(pages) if may_read(asker, default, page)}

        assert marks_in(index.search("otter", scope, 10)) == allowed
        assert marks_in(page_tree(index, viewer)) == allowed
        assert index.count(scope) == len(allowed) + 1
        assert marks_in([read(wiki, path, viewer) for path in paths]) == allowed
        assert marks_in(index.named(hub.links, scope)) == marks_in(backlinks(index, hub, viewer)) == allowed
        if not asker.private:
            direct = marks_in(ask(workspace, "Where does the otter sleep?", agent=asker.names))
            assert direct <= allowed and bool(direct) == bool(allowed)
            assert marks_in(ask(workspace, "Who keeps the hub?", agent=asker.names, linked=10)) <= allowed
