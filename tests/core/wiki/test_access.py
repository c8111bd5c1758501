import pytest

from agentx_core.errors import UsageError
from agentx_core.wiki.access import can_read, readers_of, viewer_for
from agentx_core.wiki.folder import open_wiki
from agentx_core.workspace import open_workspace
from agentx_models.pages import Viewer

CEILING, ZOE, STAGING = "Cloudmere Price Ceiling", "Zoé Benaïssa", "Staging Cluster"


@pytest.mark.parametrize(
    ("running_as", "named", "private", "restricted"),
    [
        ("", None, False, {CEILING, STAGING}),
        ("", "support-agent", False, {ZOE, STAGING}),
        ("", "stranger", False, set()),
        ("", None, True, {CEILING, ZOE, STAGING}),
        ("support-agent", None, False, {ZOE, STAGING}),
        ("support-agent", "ops-agent", False, {ZOE, STAGING}),
        ("public", None, False, set()),
    ],
)
def test_who_reads_what(agentx_folder, monkeypatch, running_as, named, private, restricted):
    monkeypatch.setenv("AGENTX_AGENT_ID", running_as)
    workspace = open_workspace(agentx_folder)
    wiki, viewer = open_wiki(workspace), viewer_for(workspace, named, private=private)
    scope, seen = wiki.scope(viewer), set()
    for page in map(wiki.load, wiki.files(wiki.stores())):
        by_index = page.store in scope.stores and (
            scope.readers is None or scope.readers & {*readers_of(page)}
        )
        found = wiki.find(wiki.cite(page.store, page.path, viewer), viewer)
        assert found == (page if by_index else None)
        seen |= {page.title} if found and page.access != "public" else set()
    assert seen == restricted
    assert wiki.own_scope(viewer).stores <= scope.stores or not wiki.store_dir(*wiki.own_scope(viewer).stores)


def test_private_is_refused_to_an_agent(make_workspace):
    with pytest.raises(UsageError, match="for people"):
        viewer_for(make_workspace(env={"AGENTX_AGENT_ID": "a"}), private=True)


def test_a_person_is_warned_of_an_unknown_agent(harbor):
    assert "ops-agent, support-agent" in harbor.unknown_agent_warning(viewer_for(harbor.workspace, "ops"))
    assert harbor.unknown_agent_warning(viewer_for(harbor.workspace)) is None
    assert harbor.unknown_agent_warning(Viewer(agent="a", home="ops")) is None


@pytest.mark.parametrize(
    "path",
    [
        "@shared/agents/ops-agent/graph/projects/harbor-billing.md",
        "@shared/raw/entries/2026-09-24_ops-agent-mufp8b7j.md",
        "@ops-agent/_versions/projects/harbor-billing/2026-10-02T23-00-51-874Z.md",
        "@ops-agent/../../../raw/entries/2026-09-24_ops-agent-mufp8b7j.md",
        "@../patterns/name-the-currency.md",
        "@shared/WIKI.md",
        "@ops-agent/_index.md",
        "note:../ops_agent/reference_backup_bucket.md",
    ],
)
def test_what_is_not_a_page_cannot_be_opened(harbor, path):
    assert harbor.find(path, Viewer(agent="support-agent", home="support-agent", operator=True)) is None


@pytest.mark.parametrize(
    "part", ["agent-memory/ops_agent", "wiki/raw", "wiki/agents/ops-agent/graph/_versions"]
)
def test_an_agent_cannot_open_a_part_of_the_folder_as_plain_pages(agentx_folder, monkeypatch, part):
    monkeypatch.setenv("AGENTX_AGENT_ID", "support-agent")
    with pytest.raises(UsageError, match="only as a whole"):
        open_wiki(open_workspace(agentx_folder), agentx_folder / ".agentx" / part)


def test_an_agentx_wiki_within_a_plain_folder_is_left_out(harbor, make_wiki):
    wiki = make_wiki({"a.md": "text"})
    harbor.root.rename(wiki.root / "team")
    assert [file.path for file in wiki.files()] == ["a.md"]
    assert wiki.file("team/raw/entries/2026-09-24_ops-agent-mufp8b7j.md") is None


def test_an_agent_called_shared_is_not_the_shared_store(harbor):
    (harbor.root / "agents/ops-agent").rename(harbor.root / "agents/shared")
    viewer = Viewer(operator=True)
    for file in harbor.files(harbor.stores()):
        assert harbor.find(harbor.cite(file.store, file.path, viewer), viewer).key == file.key


RESTRICTED = [
    "---\naccess: privte\n---",
    "---\nAccess: PRIVATE\n---",
    "---\nacess: private\n---",
    "---\naccess: [private]\n---",
    "---\naccess:\n  level: private\n---",
    "---\naccess:\n  private\n---",
    "---\ntitle: T\naccess:private\n---",
    "---\naccess private\n---",
    "---\naccess = private\n---",
    "---\naccess：private\n---",
    "---\naccess: “private”\n---",
    "---\n'access': private\n---",
    "---\ntitle: T\n  access: private\n---",
    "---\ntitle: T\n\taccess: private\n---",
    "---\ntitle: a: b\naccess: private\n---",
    '---\ntitle: "open\naccess: team\n---',
    "---\naccess: private\naccess: public\n---",
    "---\naccess: public\naccess: private\n---",
    "---\ntitle: T\naccess: private",
    "---\ntitle: T\naccess: private\n--",
    "\n\n---\naccess: private\n---",
    "--- \naccess: private\n---\t",
    "----\naccess: private\n----",
    "title: T\naccess: private\n---",
    "<!-- licence -->\n---\naccess: private\n---",
    "---\ntitle: T\n---\n---\naccess: private\n---",
    "---\n{title: T, access: private\n---",
    "---\nbase: &b {access: private}\n<<: *b\n---",
    "---\nvisibility: private\n---",
    "---\nprivate: true\n---",
    "---\ntitle: a: b\nprivate: true\n---",
    "---\nshared_with: [b]\n---",
    "---\naccess: shared\n---",
    '+++\naccess = "private"\n+++',
    "+++\naccess = private\n+++",
    '{\n"title": "T",\n"access": "private"\n}',
    "---\nx: " + "[" * 500 + "\naccess: private\n---",
]


@pytest.mark.parametrize("header", RESTRICTED, ids=lambda header: header[:50])
@pytest.mark.parametrize("agentx", [False, True])
def test_a_header_that_asks_for_restriction_is_never_public(make_wiki, header, agentx):
    marker = {"_summaries.json": '{"version": 1, "summaries": {}}'} if agentx else {}
    wiki = make_wiki({"a.md": f"{header}\n\nplum-otter\n", **marker})
    assert wiki.is_agentx == agentx
    assert wiki.open(wiki.files()[0].key, Viewer(agent="c", home="c")) is None
    assert agentx or "plum-otter" in wiki.open("a.md", Viewer(operator=True)).lines


@pytest.mark.parametrize(
    "text",
    [
        "---\naccess: Public # for all\n---\n",
        "---\naccess:\n---\n",
        "---\ntitle: a: b\naccess: public\nshared_with: []\n---\n",
        "---\ntitle: Access: a guide\n---\n",
        "---\ntitle: Private access\napi:\n  access: read\n---\n",
        "# Headers\n\naccess: private\n",
        "Write this:\n\n```yaml\naccess: private\n```\n",
        "Access shared drives through the portal.\n",
    ],
)
def test_a_page_that_only_speaks_of_access_is_public(page_of, text):
    assert can_read(Viewer(), page_of(text))


def test_the_owner_still_reads_a_page_whose_access_is_not_understood(page_of):
    page = page_of("---\nowner: a\naccess: sharde\nshared_with: [b]\n---\n")
    assert [can_read(Viewer(agent=agent), page) for agent in "ab"] == [True, False]
    assert page.header_problem.startswith("line 3: access must be")
