import shutil
import tomllib

import pytest

from agentx_core.errors import AgentxError
from agentx_core.knowledge.curating import edit_fact, retire_fact
from agentx_core.knowledge.folder import knowledge_dir
from agentx_core.knowledge.graph import entity_page, graph_of
from agentx_core.knowledge.inbox import waiting
from agentx_core.knowledge.observed import replace_observed
from agentx_core.knowledge.rows import parse_facts
from agentx_core.knowledge.store import Knowledge
from agentx_core.knowledge.team_files import replace_team
from agentx_core.workspace import open_workspace
from tests.support.entity_facts import ANN, BOB, add, propose, row, texts, write

SECRET = "postgres://app:made-up-pw9@db.example/x"


@pytest.fixture
def workspace(make_workspace):
    return make_workspace()


def test_the_same_fact_is_a_confirmation_and_a_rewording_is_flagged(workspace):
    first = add(workspace, "Payments owns the ledger.").fact
    again = add(workspace, "payments  owns the ledger", "APP:Orders", by=BOB)
    assert (again.status, again.fact.confirmations, again.fact.contributors) == (
        "confirmed",
        2,
        ("ann", "bob"),
    )
    reworded = add(workspace, "The ledger is owned by Payments")
    assert (reworded.status, reworded.similar.id) == ("added", first.id)
    assert add(workspace, "Payments owns the ledger.", "app:other").similar is None


@pytest.mark.parametrize("pair", [("replicas > 3", "replicas < 3"), ("Бэкап по пятницам", "Счета по средам")])
def test_two_texts_with_one_exchange_id_stay_apart(workspace, pair):
    one, other = (add(workspace, text) for text in pair)
    assert other.fact.id.startswith(f"{one.fact.id}-") and other.similar is None
    assert [Knowledge(workspace).get(each.fact.id).text for each in (one, other)] == list(pair)
    retire_fact(workspace, one.fact.id, ANN)
    assert texts(workspace) == [Knowledge(workspace).get(other.fact.id).text] == [pair[1]]


def test_teammates_colliding_facts_can_each_be_addressed_and_their_counts_add(workspace):
    mine = add(workspace, "replicas > 3").fact
    lanes = {"bob": row("replicas < 3") + row("Replicas > 3.", confirmations=2), "cy": row("replicas = 3")}
    replace_team(workspace, {**lanes, "di": row("Is mine", "host:local") + row("Old", status="retired")})
    knowledge = Knowledge(workspace)
    facts = knowledge.about("app:orders")
    assert (facts[0].id, facts[0].confirmations, facts[0].contributors) == (mine.id, 3, ("ann", "bob"))
    assert sorted(knowledge.get(fact.id).text for fact in facts) == texts(workspace)
    assert texts(workspace) == ["replicas < 3", "replicas = 3", "replicas > 3"]
    retire_fact(workspace, next(fact.id for fact in facts if "=" in fact.text), ANN)
    assert texts(workspace) == ["replicas < 3", "replicas > 3"]


def test_an_agents_repeat_of_what_it_was_shown_confirms_nothing(workspace):
    add(workspace, "Builds run on pool-b")
    before = (knowledge_dir(workspace) / "facts.toml").read_bytes()
    assert propose(workspace, "builds run on pool-b.").status == "known"
    assert (knowledge_dir(workspace) / "facts.toml").read_bytes() == before and not waiting(workspace)

    assert propose(workspace, "Deploys are frozen on Fridays").status == "proposed"
    assert len(waiting(workspace, "reader")) == 1
    for author, count in (("atlas", 1), ("reader", 1), ("witness", 2), ("witness", 2)):
        assert propose(workspace, "Deploys are frozen on Fridays", author=author).fact.confirmations == count
    assert texts(workspace) == ["Builds run on pool-b"]


def test_mentions_attach_to_known_entities_and_not_to_lookalikes(make_workspace):
    live = {"sources": [{"type": "github", "repos": ["acme/billing-api"]}]}
    wiki = {"query": {"live": live}, "verify": {"schedule": "0 1 * * *"}}
    pages = {"a.md": "# Refund rules\n", "b.md": "# Deploy\n"}
    workspace = make_workspace(pages, {"agents": {"night-owl": {}, "main": {}}, "wiki": wiki})
    write(workspace, "state.toml", '[tools]\nRead = "2026-10-01"\nWebFetch = "2026-10-01"\n')

    def linked(text, about="app:x"):
        return set(add(workspace, text, about).fact.about) - {"app:x"}

    assert linked("night-owl runs wiki-verify on acme/billing-api with webfetch; see refund rules.") == {
        "agent:night-owl",
        "schedule:wiki-verify",
        "repo:acme/billing-api",
        "tool:WebFetch",
        "page:Refund rules",
    }
    assert not linked("Read that night-owl-2 and night-owls deploy acme/billing-api-v2 from main. Deploy it.")
    assert linked("The main agent calls Read first") == {"agent:main", "tool:Read"}
    assert linked("It is slow", "term:Night Owl") == {"agent:night-owl"}
    assert linked("It is old", "repo:billing-api") == {"repo:acme/billing-api"}
    assert linked("It is large", "app:billing-api") == {"app:billing-api"}


def test_a_private_pages_title_is_never_linked(agentx_folder):
    workspace = open_workspace(agentx_folder)
    fact = propose(
        workspace, "harbor billing has a cloudmere price ceiling", "term:cloudmere-price-ceiling"
    ).fact
    assert fact.about == ("page:Harbor Billing", "term:cloudmere-price-ceiling")


def test_an_earlier_fact_joins_an_entity_once_that_is_known_and_stays_the_same_fact(make_workspace):
    fact = add(make_workspace(), "night-owl restarts it").fact
    workspace = make_workspace(config={"agents": {"night-owl": {}}})
    replace_observed(workspace, [])
    assert [each.id for each in Knowledge(workspace).about("agent:night-owl")] == [fact.id]
    assert add(workspace, "night-owl restarts it", by=BOB).status == "confirmed"


def test_secrets_are_refused_and_one_that_was_typed_into_a_file_is_masked(workspace):
    for attempt in (add, propose):
        for text, about in ((f"Use {SECRET}", "app:x"), ("Use it", f"service:{SECRET}")):
            with pytest.raises(AgentxError, match="looks like a password"):
                attempt(workspace, text, about)
    assert add(workspace, "Rotate the token monthly").status == "added"
    write(workspace, "facts.toml", row(f"Use {SECRET}", f"service:{SECRET}"))
    assert "made-up-pw9" not in f"{Knowledge(workspace).facts()} {graph_of(workspace)}"
    assert all(
        b"made-up-pw9" not in file.read_bytes() for file in workspace.cache_dir().glob("knowledge*.sqlite")
    )
    retire_fact(
        workspace, next(fact.id for fact in Knowledge(workspace).facts() if fact.origin == "own"), ANN
    )
    assert texts(workspace) == []


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]
)
def test_a_hand_edited_file_keeps_its_comments_keys_and_encoding(workspace, encoding, newline):
    typed = "# Ours.\nversion = 2\n\n# Ask Zoë.\n[[fact]]\ntext='Old'  # why\nabout='app:orders'\nticket=7"
    path = write(workspace, "facts.toml", typed.replace("\n", newline).encode(encoding))
    for text in ("One", "Two", "Old", "Three"):
        fact = add(workspace, text).fact
    edit_fact(workspace, add(workspace, "Old").fact.id, ANN, text="New")
    saved = path.read_bytes().decode(encoding)
    assert saved.count("\n") == saved.count(newline)
    saved = saved.replace(newline, "\n")
    assert saved.startswith("# Ours.\nversion = 2\n") and "# Ask Zoë.\n[[fact]]\ntext='Old'  # why\n" in saved
    assert {each["text"] for each in tomllib.loads(saved)["fact"] if each.get("ticket") == 7} == {
        "Old",
        "New",
    }
    now = Knowledge(workspace).get(fact.id)
    assert 'text = "Three"' in saved.split("\n")[now.line_start - 1 : now.line_end]


def test_facts_listed_inline_become_rows(workspace):
    write(workspace, "facts.toml", 'fact = [{about = "app:orders", text = "A"}, {about = "b", text = "B"}]\n')
    assert add(workspace, "A").fact.confirmations == 2
    add(workspace, "C")
    assert texts(workspace) == ["A", "B", "C"]


def test_the_order_of_adding_makes_no_difference_to_the_file(workspace):
    saved = []
    for order in ("abcde", "ecadb"):
        path = write(workspace, "facts.toml", "")
        for letter in order:
            add(workspace, f"Fact {letter}")
        saved.append(path.read_text())
    ids = [fact.id for fact in parse_facts(saved[0], "")]
    assert saved[0] == saved[1] and ids == sorted(ids)


@pytest.mark.parametrize("name", ["facts.toml", "inbox.toml", "observed.toml", "state.toml"])
def test_a_file_that_does_not_parse_is_named_and_left(workspace, name):
    path = write(workspace, name, "\n[[fact]\n")
    for attempt in (add, propose):
        with pytest.raises(AgentxError, match=f"{name}, line 2"):
            attempt(workspace, "New")
    if name != "inbox.toml":
        with pytest.raises(AgentxError, match=f"{name}, line 2"):
            replace_observed(workspace, [])
    assert path.read_text() == "\n[[fact]\n"


def test_a_bad_team_file_changes_nothing(workspace):
    replace_team(workspace, {"bob": row("Kept")})
    for files in ({"cy": row("New"), "di": "[[fact"}, {"../facts": row("New")}):
        with pytest.raises(AgentxError):
            replace_team(workspace, files)
    assert texts(workspace) == ["Kept"]


def test_the_cache_follows_the_files_and_can_be_deleted_or_damaged(workspace):
    def seen():
        return Knowledge(workspace).facts(), entity_page(workspace, "app:orders"), graph_of(workspace)

    replace_team(workspace, {"bob": row("A", ["app:orders", "host:a"]) + row("B", ["app:orders", "host:b"])})
    add(workspace, "A", "app:orders", "host:a")
    edit_fact(workspace, add(workspace, "port 7000", "app:orders", "host:c").fact.id, BOB, text="port 7001")
    replace_team(workspace, {"cy": row("A", ["app:orders", "host:a"])})
    path, stamp = knowledge_dir(workspace) / "facts.toml", Knowledge(workspace).stamp()
    path.write_text(path.read_text().replace("7001", "7002"))
    assert texts(workspace) == ["A", "port 7002"] and Knowledge(workspace).stamp() != stamp
    kept_up = seen()
    (cache,) = workspace.cache_dir().glob("knowledge-*.sqlite")
    cache.write_bytes(cache.read_bytes()[:5000])
    assert seen() == kept_up
    shutil.rmtree(workspace.cache_dir())
    assert seen() == kept_up
