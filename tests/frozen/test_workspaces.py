"""What each released version stored still opens whole, in another folder, and can be carried on.

A failure here is mended in the product. The archives are never written again.
"""

import hashlib
import importlib
import json
import os
import shlex
import socket
import subprocess
import sys
import tarfile
from contextlib import contextmanager
from datetime import datetime, timedelta

import duckdb
import pytest
import time_machine
import yaml

from agentx_core.schedules.identity import folder_id
from agentx_core.workspace import open_workspace
from agentx_models import __version__
from tests.frozen.freeze import HOST, INSTALLED_IN, WORKSPACES, WRITTEN_IN
from tests.frozen.readings import lost
from tests.frozen.story import LAYOUTS
from tests.frozen.user import NO_MODEL, User, surroundings
from tests.support.capturing import chat

ARCHIVES = sorted(path.relative_to(WORKSPACES).as_posix() for path in WORKSPACES.glob("*/*.tar.xz"))
# By command: keys that are worded or measured when it runs, and are not stored.
_NOT_STORED = {
    "approvals list": {"title", "evidence"},
    "analytics status": {"bytes"},
    "schedule list": {"description"},
}
# Rebuilt from what is stored, whenever the folder has moved.
_DERIVED = ("cache", "analytics.duckdb", "views.stamp", "retry-if-missing")


@contextmanager
def thawed(archive, folder, later=timedelta(minutes=1)):
    """The clock is set from when it was frozen, so that today's date has no say."""
    with tarfile.open(WORKSPACES / archive) as packed:
        packed.extractall(folder, filter="tar")
    text = (folder / "frozen.json").read_text(encoding="utf-8")
    user = User(folder / "harbor")
    user.frozen = json.loads(text.replace(str(WRITTEN_IN), json.dumps(str(folder))[1:-1]))
    now = datetime.fromisoformat(user.frozen["at"]) + later
    with surroundings(folder / "home") as user.model, time_machine.travel(now):
        yield user


def stored_in(folder):
    files = (file for file in folder.rglob("*") if file.is_file() and file.stat().st_size)
    kept = (file for file in files if {*file.relative_to(folder).parts}.isdisjoint({"home", *_DERIVED}))
    return {str(file.relative_to(folder)): (file.read_bytes(), file.stat().st_mode) for file in kept}


def without(keys, value):
    if isinstance(value, dict):
        return {key: without(keys, each) for key, each in value.items() if key not in keys}
    return [without(keys, each) for each in value] if isinstance(value, list) else value


def losses(user):
    found = []
    for words, then in user.frozen["readings"]:
        then = without(_NOT_STORED.get(" ".join(words[:2]), ()), then)
        if words == ["config", "get"]:
            then = without({"baseUrl", "apiUrl", "url"}, then)  # The servers have other ports now.
        found += lost(then, user("", *words), " ".join(words) + ": ")
    return found


def test_this_version_is_frozen_and_no_archive_has_changed():
    sums = dict(line.split()[::-1] for line in (WORKSPACES / "SHA256SUMS").read_text().splitlines())
    assert sums == {name: hashlib.sha256((WORKSPACES / name).read_bytes()).hexdigest() for name in ARCHIVES}
    assert {f"{__version__}/{layout}.tar.xz" for layout in LAYOUTS} <= set(sums), (
        "python -m tests.frozen.freeze"
    )


@pytest.mark.parametrize("archive", ARCHIVES)
def test_it_is_small(archive):
    assert (WORKSPACES / archive).stat().st_size < 200_000


@pytest.mark.parametrize("archive", ARCHIVES)
def test_everything_reads_as_it_did_and_reading_changes_nothing(archive, tmp_path):
    with thawed(archive, tmp_path) as user:
        before = stored_in(tmp_path)
        assert losses(user) == []
        assert [each["due"] for each in user("wiki summarize --corpus handbook --dry-run")] == [0]
        assert stored_in(tmp_path) == before
        assert user.model.requests == []


@pytest.mark.parametrize(
    ("then", "now", "fault"),
    [
        ({"a": 1}, {}, ".a is gone"),
        ({"a": "x"}, {"a": "y"}, ".a was 'x', and is 'y'"),
        ([1], [1, 1], " had 1 items, and has 2"),
        ([{"a": 1}, {"a": 1}], [{"a": 1}, {"a": 2}], "[1].a was 1, and is 2"),
        ([{"a": 1}, {"a": 2}], [{"a": 2}, {"a": 1, "new": 3}], None),
    ],
)
def test_what_counts_as_a_loss(then, now, fault):
    assert lost(then, now) == ([fault] if fault else [])


@pytest.fixture(scope="module", params=ARCHIVES)
def _carried_on(request, tmp_path_factory):
    with thawed(request.param, tmp_path_factory.mktemp("thawed"), timedelta(days=3653)) as user:
        user.variables = dict(os.environ)
        yield user


@pytest.fixture
def user(_carried_on, monkeypatch):
    """Ten years on. The tests share it, and each keeps to a subject of its own."""
    for name, value in _carried_on.variables.items():
        monkeypatch.setenv(name, value)
    return _carried_on


def test_whatever_waited_can_be_approved(user):
    waiting = user("approvals list")
    kinds = {"page", "lesson", "retirement", "repair", "fact", "question", "memory", "knowledge"}
    assert {item["kind"] for item in waiting} >= kinds
    (vague,) = (item["id"] for item in waiting if "vendor account" in item["text"])
    user("wiki facts proposals approve --subject Vendor --attribute bill --value due", vague)
    user("approvals approve", *(item["id"] for item in waiting if item["id"] != vague))
    assert user("approvals list") == []
    assert "Resellers ask." in user.run("wiki", "read", "@support/concepts/vouchers.md")
    assert "#14 is closed" in user.run("wiki", "read", "export.md")
    assert "mailbox is full" in user.run(
        "context", "--failed-tool", "send_mail", "--error", "Error: mailbox is full"
    )
    assert "Vouchers are free" in user.run("memory", "facts", "list", "--agent", "support")
    assert "/var/log/ledger" in user.run("knowledge", "page", "host:db-02")
    values = {fact["subject"]: fact["value"] for fact in user("wiki facts list")}
    assert (values["Alder"], values["Juniper"], values["The Maple account"]) == (
        "Business",
        "Standard",
        "suspended",
    )


def test_earlier_versions_can_be_restored(user):
    user("wiki restore leave.md --corpus handbook")
    leave = b"# Leave\n\nAsk for leave two weeks ahead.\n\n#12 is open.\n"
    assert (user.root.parent / "handbook" / "leave.md").read_bytes() == leave
    assert user("memory restore дежурство")["body"] == "The pager changes hands on Monday."
    assert user("memory restore deploys")["body"] == "Never deploy on Fridays."


def test_ingesting_again_doubles_nothing_and_a_file_keeps_its_channel(user):
    def counts():
        return len(user("wiki entries")), len(user("trace list --since all --limit 0"))

    entries, tasks = counts()
    user("ingest --agent ops claude.jsonl spans.jsonl inbox runs")
    user("ingest --agent support web")
    assert counts() == (entries, tasks)

    user.write("inbox/bins.md", "Bins: They go out on Thursdays.\n")
    grown = json.loads((user.root / "runs/unnamed.json").read_text()) + chat("And the spare?", "In the safe.")
    user("ingest --agent ops inbox", user.write("runs/unnamed.json", grown))
    assert counts() == (entries, tasks)

    reply = "Resellers are told of the new rates each spring, by mail and in the portal."
    user("ingest --agent support", user.write("web/Refunds.json", chat("And the rates?", reply)))
    assert {each["trust"] for each in user("wiki entries --agent support")} == {"external"}


def test_only_the_work_that_was_pending_is_done(user):
    user.model.requests.clear()
    user("wiki absorb --agent ops")
    asked = "".join(request.user for request in user.model.requests)
    assert "Lift:" in asked and "Agent: Thank you" in asked and "Remember Tomas" not in asked
    assert "It is serviced in June." in user.run("wiki", "search", "lift")
    user("memory facts extract --agent ops")
    assert "the lift is serviced in June" in user.run("memory", "facts", "list", "--all")


def test_the_team_the_peer_and_the_bundle_get_only_what_is_new(user):
    (peer,) = user("wiki sync --articles")
    assert (peer["entries"]["added"], peer["entries"]["known"]) == (0, 1)
    assert [(copy["storedAs"], copy["unchanged"]) for copy in peer["copies"]] == [("crane", 1)]
    (fact,) = user("knowledge search --about app:ledger", "rounds half to even")[:1]
    user("knowledge retire", fact["id"])
    assert user("knowledge push")["removed"] >= 1
    assert user("wiki export --okf ../bundle")["pages"] >= 5


def test_the_old_token_and_the_installed_hook_work(user):
    with user.http(user.frozen["token"]) as http:
        assert "90 euros" in http.get("/api/pages/pay.md").text
        assert http.get("/api/memory").json()["agent"] == "ops"
    settings = json.loads((user.root / ".claude/settings.local.json").read_text())
    command = settings["hooks"]["SessionStart"][0]["hooks"][0]["command"]
    command = command.replace(INSTALLED_IN, shlex.quote(sys.prefix))
    command = command.replace(str(WRITTEN_IN), shlex.quote(str(user.root.parent)))
    event = json.dumps({"hook_event_name": "SessionStart", "session_id": "new"})
    patient = {**user.variables, "AGENTX_HOOK_DEADLINE_MS": "60000"}
    done = subprocess.run(command, shell=True, input=event, env=patient, capture_output=True, text=True)
    assert "Never deploy on Fridays." in json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"]


def test_its_deployments_are_still_its_own_and_their_flows_exist(user, monkeypatch):
    monkeypatch.setattr(socket, "gethostname", lambda: HOST)
    before = json.loads((user.root / ".agentx/schedules/folder.json").read_text())
    assert folder_id(open_workspace(user.root)) == before["id"]
    deployments = yaml.safe_load((user.root / "prefect.yaml").read_text())["deployments"]
    assert len(deployments) == 2
    for each in deployments:
        module, name = each["entrypoint"].replace(":", ".").rsplit(".", 1)
        assert set(each["parameters"]) <= set(
            getattr(importlib.import_module(module), name).parameters.properties
        )


def test_connecting_again_replaces_the_old_entries(user):
    other = User(user.root.parent / "other project")
    for name in (".mcp.json", ".claude/settings.local.json", ".codex/config.toml", ".cursor/mcp.json"):
        other.write(name, (user.root / name).read_text())
    for client in ("claude-code", "codex", "cursor"):
        user("connect --agent ops --project", other.root, client)
    texts = [file.read_text() for file in other.root.rglob("*") if file.is_file()]
    assert len(texts) == 4 and not any(INSTALLED_IN in text for text in texts)


def test_the_database_keeps_the_analysts_table_and_sees_every_row_after_a_compaction(user):
    user("wiki query", "How long are backups kept?", env=NO_MODEL)
    user("analytics compact")
    with duckdb.connect(user("analytics path")["database"], read_only=True) as database:
        assert database.sql("FROM budgets").fetchall() == [("ops", 5000)]
        asked = database.sql("SELECT question FROM queries").fetchall()
        assert {("Who waters the plants?",), ("Who feeds the cat?",)} <= set(asked)
        reports = "SELECT count(*), sum(tokens) FROM tasks WHERE message = 'Send the billing report'"
        assert database.sql(reports).fetchall() == [(24, 48_276)]
