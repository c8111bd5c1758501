from agentx_core.workspace import open_workspace
from agentx_models.pages import Scope, Viewer
from tests.support.searching import PERSON, Searching, private

ADA, BOB, OPERATOR = Viewer(agent="ada"), Viewer(agent="bob"), Viewer(operator=True, is_person=True)


def test_access_is_applied_before_the_cut(searching):
    hidden = {f"h{n}.md": private("# Otter\n\notter otter otter") for n in range(150)}
    wiki = searching({**hidden, "open.md": "A long page that mentions an otter only once, in passing."})
    assert wiki.paths("otter", BOB, limit=1) == ["open.md"]
    assert len(wiki.paths("otter", ADA, limit=200)) == len(wiki.paths("otter", OPERATOR, limit=200)) == 151


def test_no_look_up_shows_a_private_page(searching):
    wiki = searching(
        {"plum.md": private("# Plum\n\nplum-otter, see [[Open]]"), "open.md": "# Open\n\n[[Plum]]"}
    )

    def seen(viewer):
        index, scope = wiki.index, wiki.wiki.scope(viewer)
        found = [
            wiki.hits("otter", viewer),
            wiki.hits("ottter", viewer),
            index.entries(scope),
            index.named(wiki.wiki.open("plum.md", ADA).names, scope),
            index.linking_to(wiki.wiki.open("open.md", ADA).names, scope),
        ]
        return index.count(scope), ["plum.md" in [entry.path for entry in entries] for entries in found]

    assert seen(ADA) == (2, [True] * 5)
    assert seen(BOB) == seen(PERSON) == (1, [False] * 5)


def test_a_scope_with_no_readers_or_no_stores_sees_nothing(searching):
    index = searching({"a.md": "otter"}).index
    for scope in (
        Scope(readers=frozenset(), stores=frozenset({""})),
        Scope(readers=None, stores=frozenset()),
    ):
        assert (index.search("otter", scope, 5), index.count(scope), index.entries(scope)) == ([], 0, [])


def test_only_a_person_learns_the_name_of_an_unreadable_file(searching):
    wiki = searching({"a.md": "otter", "layoffs.md": b"\0\1\2"})
    assert [page.path for page in wiki.index.skipped(wiki.wiki.scope(PERSON))] == ["layoffs.md"]
    assert wiki.index.skipped(wiki.wiki.scope(BOB)) == wiki.index.skipped_for(BOB) == []
    assert len(wiki.index.skipped_for(Viewer(agent="bob", is_person=True))) == 1
    assert wiki.index.count(wiki.wiki.scope(OPERATOR)) == 1


def test_a_page_that_turns_private_is_hidden_from_the_next_search(searching):
    wiki = searching({"a.md": "otter"})
    assert wiki.paths("otter", BOB) == ["a.md"]
    (wiki.root / "a.md").write_text(private("otter"))
    assert wiki.paths("otter", BOB) == []


def test_stores_are_searched_apart(agentx_folder):
    wiki, viewer = Searching(open_workspace(agentx_folder)), Viewer(agent="ops-agent", home="ops-agent")
    own = wiki.index.search("billing invoice", wiki.wiki.own_scope(viewer), 10)
    every = wiki.index.search("billing invoice", wiki.wiki.scope(viewer), 10)
    assert len({hit.store for hit in own}) == 1
    assert {own[0].store} < {hit.store for hit in every}


def test_a_secret_is_not_in_the_index(searching):
    wiki = searching({"db.md": "Connect with postgres://app:made-up-pw9@db.example/x today."})
    assert "made-up-pw9" not in wiki.hits("connect")[0].model_dump_json()
    assert wiki.paths("pw9") == []


def test_links_are_followed_in_order(searching):
    def dated(day, text):
        return f"---\nlast_updated: 2026-05-0{day}\n---\n{text}"

    wiki = searching({"a.md": dated(1, "[[c]]"), "b.md": dated(2, "[[c]] [[a]]"), "c.md": dated(3, "End.")})
    scope, page = wiki.wiki.scope(PERSON), lambda key: wiki.wiki.open(key, PERSON)
    assert [entry.path for entry in wiki.index.named(page("b.md").links, scope)] == ["c.md", "a.md"]
    assert [entry.path for entry in wiki.index.linking_to(page("c.md").names, scope)] == ["b.md", "a.md"]
    assert [entry.path for entry in wiki.index.entries(scope, 2)] == ["c.md", "b.md"]
