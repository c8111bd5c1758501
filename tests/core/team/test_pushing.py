import json
import tomllib

import pytest

from agentx_core.errors import UsageError
from agentx_core.knowledge.adding import propose_fact
from agentx_core.knowledge.curating import retire_fact
from agentx_core.knowledge.folder import knowledge_dir
from agentx_core.review.deciding import decision_by
from agentx_core.team import unpushed
from agentx_core.team.failures import SyncFailed
from agentx_core.team.pulling import pull
from agentx_core.team.pushing import push
from agentx_core.team.repo_setup import init_repo, refresh_docs
from agentx_core.team.repository import Repository
from agentx_core.team.sharing import shared
from agentx_core.team.status import sync_state
from tests.support.asking import ask
from tests.support.team_repos import add, git, row, team_texts


def texts(hub, ref, lane="ana"):
    return sorted(fact["text"] for fact in tomllib.loads(hub.show(f"{ref}:facts/{lane}.toml"))["fact"])


def test_three_folders_push_to_an_empty_repository_merge_pull_and_answer(empty_hub, cli):
    facts = {
        "ana": ("Ledger backups go to the cold bucket.", "app:ledger"),
        "ben": ("The mailer listens on port 7025.", "app:mailer"),
        "cy": ("Quokka is our name for the billing queue.", "term:quokka"),
    }
    members = {name: empty_hub.member(name) for name in facts}
    for name, workspace in members.items():
        add(workspace, *facts[name])
        assert "init-repo" in cli("knowledge", "push", cwd=workspace.root).stderr
    assert init_repo(members["ana"]).branch == "main"
    empty_hub.take()
    for name in facts:
        empty_hub.merge(f"contrib/{name}")
    for name, workspace in members.items():
        pulled = json.loads(cli("knowledge", "pull", "--json", cwd=workspace.root).stdout)
        assert pulled["lanes"] == {other: 1 for other in facts if other != name}
        assert team_texts(workspace) == sorted(facts[other][0] for other in facts if other != name)
    for name, question, other in [
        ("ana", "Which port does the mailer listen on?", "ben"),
        ("ben", "What is quokka?", "cy"),
        ("cy", "Where do ledger backups go?", "ana"),
    ]:
        [cited] = ask(members[name], question).citations
        assert (cited.path, cited.quote) == (f"@knowledge/team/{other}.toml", facts[other][0])


def test_only_approved_facts_go_with_no_evidence_secret_or_local_host(hub):
    ana = hub.member("ana", commitEmail="ana@example.com")
    add(ana, "Keep replicas > 3.")
    add(ana, "Keep replicas < 3.")
    add(ana, "My scratch disk is full.", "host:Local")
    retire_fact(ana, add(ana, "The ledger runs on tape.").id, decision_by(ana))
    propose_fact(ana, "The ledger is fast.", ["app:ledger"], "note", author="bot", source="agent")
    with (knowledge_dir(ana) / "facts.toml").open("a") as file:
        file.write(row("Use postgres://app:made-up-pw9@db.example/x"))
        file.write(row("The ledger has a mirror.", more='dsn = "postgres://app:made-up-pw9@db.example/x"'))
        file.write(row("The ledger is audited.", more='evidence = ["run-77"]\nreason = "run-77"'))
    main = git(hub.bare, "rev-parse", "main")
    assert sync_state(ana).unpushed == 3

    result = push(ana)

    assert texts(hub, "contrib/ana") == ["Keep replicas < 3.", "Keep replicas > 3.", "The ledger is audited."]
    assert "run-77" not in hub.show("contrib/ana") and len(result.held_back) == 3
    assert git(hub.bare, "diff", "--name-only", "main", "contrib/ana") == "facts/ana.toml"
    assert git(hub.bare, "log", "-1", "--format=%ae %ce %P", "contrib/ana") == "ana@example.com " * 2 + main
    assert git(hub.bare, "rev-parse", "main") == main
    assert sync_state(ana).unpushed == 0 and not push(ana).pushed


@pytest.mark.parametrize("fate", ["merged", "squashed", "squashed and deleted", "deleted"])
def test_a_push_works_again_and_merges_cleanly(hub, fate):
    ana = hub.member("ana")
    first = add(ana, "The ledger closes at five.")
    before = push(ana).commit
    if fate != "deleted":
        hub.merge("contrib/ana", squash="squashed" in fate)
        assert not push(ana).pushed
    if "deleted" in fate:
        git(hub.bare, "branch", "-D", "contrib/ana")
    hub.commit({"facts/ben.toml": row("The mailer is slow.")})
    retire_fact(ana, first.id, decision_by(ana))
    add(ana, "Invoices are sent on Fridays.")

    push(ana)

    if "deleted" not in fate:
        git(hub.bare, "merge-base", "--is-ancestor", before, "contrib/ana")
    assert git(hub.bare, "diff", "--name-only", "main...contrib/ana") == "facts/ana.toml"
    hub.merge("contrib/ana")
    assert texts(hub, "main") == ["Invoices are sent on Fridays."]
    assert texts(hub, "main", "ben") == ["The mailer is slow."]


def test_two_machines_on_one_lane_keep_each_others_facts_even_in_a_race(hub, monkeypatch):
    desk, laptop = hub.member("desk", lane="Ana"), hub.member("laptop", lane="ana")
    gone = add(desk, "The ledger closes at five.")
    add(laptop, "Invoices are sent on Fridays.")
    publish = Repository.publish

    def after_the_desk(*arguments):
        monkeypatch.setattr(Repository, "publish", publish)
        push(desk)
        return publish(*arguments)

    monkeypatch.setattr(Repository, "publish", after_the_desk)
    assert push(laptop).kept == 1
    hub.merge("contrib/ana")
    pull(laptop)
    assert team_texts(laptop) == ["The ledger closes at five."]

    retire_fact(desk, gone.id, decision_by(desk))
    assert push(desk).removed == 1 and not push(laptop).pushed
    assert texts(hub, "contrib/ana") == ["Invoices are sent on Fridays."]


@pytest.mark.parametrize(
    ("refusal", "advice"),
    [("Author x is not a member of team", "commitEmail"), ("The wiki is frozen", "may write that branch")],
)
def test_a_refused_push_gives_the_servers_reason_and_changes_nothing(hub, cli, refusal, advice):
    ana = hub.member("ana")
    add(ana, "The ledger closes at five.")
    hub.refuse_pushes(refusal)
    before = hub.refs()

    done = cli("knowledge", "push", cwd=ana.root)

    assert done.returncode == 1 and done.stderr.count("\n") == 1
    assert f"({refusal}; pre-receive hook declined)" in done.stderr and advice in done.stderr
    state = sync_state(ana)
    assert (hub.refs(), state.unpushed, state.last_push.ok) == (before, 1, False)
    assert refusal in state.last_push.message


@pytest.mark.parametrize(
    ("files", "message"),
    [({"facts/ana.toml": "[[fact]\n"}, "facts/ana.toml on main, line 1"), ({"facts": "x"}, "in the way")],
)
def test_what_cannot_be_read_in_the_repository_is_not_overwritten(hub, files, message):
    ana = hub.member("ana")
    add(ana, "The ledger closes at five.")
    hub.commit(files)
    with pytest.raises(SyncFailed, match=message):
        push(ana)
    assert "contrib" not in hub.refs()


@pytest.mark.parametrize("action", [push, init_repo, refresh_docs])
def test_an_agent_may_not_write_to_the_repository(empty_hub, monkeypatch, action):
    add(empty_hub.member("ana"), "The ledger closes at five.")
    monkeypatch.setenv("AGENTX_AGENT_ID", "bot")
    with pytest.raises(UsageError, match="for people"):
        action(empty_hub.member("ana"))
    assert empty_hub.refs() == ""


def test_the_state_screens_only_rows_that_changed_and_outlives_a_damaged_cache(hub, monkeypatch):
    ana, screened = hub.member("ana"), []
    add(ana, "The ledger closes at five.")
    add(ana, "This machine has two disks.", "host:local")
    assert sync_state(ana).unpushed == 1
    monkeypatch.setattr(unpushed, "shared", lambda facts: screened.extend(facts) or shared(facts))
    file = knowledge_dir(ana) / "facts.toml"
    file.write_text(file.read_text() + '\n[[fact]]\nabout = ["app:mailer"]\ntext = "It sends at six."\n')

    state = sync_state(ana)

    assert [fact.text for fact in screened] == ["It sends at six."]
    assert (state.unpushed, [each.reason for each in state.held_back]) == (2, ["it is about host:local"])
    cache = ana.cache_dir() / "team-versions"
    cache.write_text(cache.read_text().replace("host:local", "nothing"))
    assert sync_state(ana) == state and len(screened) == 4
