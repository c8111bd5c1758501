"""An operator's day in a folder that AgentX made, with the commands typed as they are there."""

import json
import shlex
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
import typer

from agentx_app.cli import app
from agentx_app.cli.terminal import as_called
from tests.support.absorbing import OPS
from tests.support.fake_gitlab import FakeGitLab

LESSON = "2026-10-08-patterns-month-end-freeze-k3x9"


@pytest.fixture
def typed(cli, agentx_folder):
    """What a command line prints on both streams, once it has ended with `status`."""

    def run(line, status=0):
        done = cli(*shlex.split(line), cwd=agentx_folder)
        assert done.returncode == status, done.stderr
        return done.stdout + done.stderr

    return run


@pytest.fixture
def tracker(typed):
    with FakeGitLab("harbor/billing") as host:
        typed(f"config set wiki.query.live.sources '{json.dumps([host.source()])}'")
        typed("config set wiki.query.live.enabled true")
        yield host


def commands(command, path=()):
    yield " ".join(path), command
    for name, below in getattr(command, "commands", {}).items():
        yield from commands(below, (*path, name))


def test_every_flag_that_agentx_scripts_use_is_taken():
    asking = "agent method no-live linked no-notes own-only selector-model synth-model dir json"
    wanted = {
        "wiki query": f"{asking} trace max-candidates max-hops max-articles",
        "wiki score": f"{asking} questions out compare",
        "wiki summarize": "agent all model batch workers limit dry-run dir json",
        "wiki absorb": "agent max since until model dry-run dir",
        "wiki sync": "peer articles dry-run dir",
        "wiki lint": "agent dir",
        "wiki facts list": "stale dir json",
        "wiki facts set": "subject attribute value source by checked-at class ttl-days confirm dir",
        "wiki facts proposals list": "all dir json",
        "wiki facts proposals approve": "subject attribute value source by dir",
        "wiki facts proposals reject": "reason by dir",
        "wiki questions": "status dir json",
        "wiki answer": "dismiss dir",
        "wiki promote": "commit via model since agent types max failures min-sessions budget dir",
        "wiki proposals list": "all dir",
        "wiki proposals approve": "force dir",
        "wiki proposals reject": "reason dir",
        "memory facts scrub": "agent apply",
        "memory facts flag-unsourced": "agent apply",
        "memory check": "agent dir missing json",
        "trace show": "cwd path json",
        "trace lessons": "agent since min cwd path json",
    }
    flags = {
        name: {flag.lstrip("-") for each in command.params for flag in (*each.opts, *each.secondary_opts)}
        for name, command in commands(typer.main.get_command(app))
    }

    assert {
        (name, flag) for name in wanted for flag in wanted[name].split() if flag not in flags[name]
    } == set()


def test_max_and_limit_are_one_option_everywhere(typed):
    options = [each for _, command in commands(typer.main.get_command(app)) for each in command.params]
    spellings = {frozenset(each.opts) for each in options if {"--max", "--limit"} & set(each.opts)}

    assert spellings == {frozenset({"--max", "--limit"})}
    assert len(json.loads(typed("wiki entries --max 2 --json"))) == 2


def test_the_review_of_what_agents_learned(typed, agentx_folder):
    with closing(sqlite3.connect(agentx_folder / ".agentx/db.sqlite")) as database:
        database.executescript((agentx_folder / "traces.sql").read_text())

    typed("memory facts approve mux7lelc-a403 --agent support-agent")
    assert "add --force" in typed("memory facts reject mux7lelc-a403 --agent support-agent", 1)
    typed("memory facts reject mux7lelc-a403 --agent support-agent --force")
    assert typed("memory facts held") == "No facts are held.\n"
    for sweep in ("scrub", "flag-unsourced"):
        assert "1 fact(s)" in typed(f"memory facts {sweep} --apply")
        assert typed(f"memory facts {sweep}").startswith("0 fact(s)")

    assert "e860a04653fd" in typed("wiki lint")
    typed("wiki answer e860a04653fd active")
    assert "e860a04653fd" not in typed("wiki lint")

    typed(f"wiki proposals approve {LESSON}")
    assert "already approved" in typed(f"wiki proposals approve {LESSON}", 1)
    assert (agentx_folder / ".agentx/wiki/patterns/month-end-freeze.md").exists()

    assert "10 failed tasks read, 1 failure" in typed(
        "wiki promote --failures --since all --commit --via ops"
    )
    [proposal] = json.loads(typed("wiki proposals list --json"))
    [evidence] = [
        line for line in typed(f"wiki proposals show {proposal['id']}").splitlines() if "runs," in line
    ]
    assert evidence.count("update_ticket") == 1 and "4 runs, 3 sessions" in evidence
    assert "\nlessons " in typed(f"trace show {evidence.split()[-1]}")


def test_the_queue_lists_the_end_of_a_long_id_unless_two_share_it(typed, agentx_folder):
    listed = typed("approvals list")
    assert "\nend-freeze-k3x9  lesson" in listed and "\nfp-8e68b4925d    fact" in listed
    assert LESSON in typed("approvals show end-freeze-k3x9") and LESSON in typed("approvals list --json")

    file, twin = agentx_folder / f".agentx/wiki/_proposals/{LESSON}.json", LESSON.replace("month", "year")
    file.with_stem(twin).write_text(file.read_text().replace(LESSON, twin))
    listed = typed("approvals list")
    assert LESSON in listed and twin in listed


def test_the_list_of_jobs_says_what_only_agentx_would_run(typed, agentx_folder):
    file = agentx_folder / "agentx.json"
    crons = {
        "nightly": {"schedule": "0 2 * * *", "command": "agentx wiki promote --commit --via ops-agent"},
        "old": {"enabled": False, "command": "agentx wiki absorb"},
    }
    file.write_text(json.dumps(json.loads(file.read_text()) | {"crons": crons}))

    listed = typed("schedule list")
    assert "wiki-promote has no schedule here: only AgentX runs crons.nightly." in listed
    assert "Not scheduled: wiki-absorb, wiki-verify, analytics-compact." in listed
    typed('config set wiki.promote.schedule "0 2 * * *"')
    assert "crons" not in typed("schedule list")


def test_stop_says_that_agentx_is_left_running(typed, agentx_folder):
    assert typed("daemon stop") == "No daemon is running.\n"
    (agentx_folder / ".agentx/daemon.pid").write_text("")
    assert "AgentX's own daemon" in typed("daemon stop")


def test_a_mistyped_folder_of_notes_is_told_from_an_empty_one(typed, agentx_folder):
    typed("config set agents.ops-agent.wiki.notes.dir notes")
    assert "no notes, and no such folder" in typed("memory check --agent ops-agent")
    (agentx_folder / "notes").mkdir()
    assert "no notes\n" in typed("memory check --agent ops-agent")


def test_the_trace_says_why_nothing_was_read(typed):
    question = 'wiki query "Is the export timeout still open?" --trace'
    assert "since wiki.query.live.enabled is false" in typed(question)
    typed("config set wiki.query.live.enabled true")
    typed("config unset wiki.query.live.sources")
    assert "since wiki.query.live.sources is empty" in typed(question)


def test_an_answer_with_no_page_says_whether_it_was_searched_or_read(typed, tracker):
    tracker.issue(60, "Dark mode")
    assert "comes from a search at the source" in typed('wiki query "Is there a dark mode?"')
    read = typed('wiki query "Is #60 solved?" --trace')
    assert "comes from a read at the source" in read and "Nothing is read" not in read


def test_verify_names_what_it_could_not_read(typed, tracker, agentx_folder):
    page = f"{OPS}/projects/new.md"
    (agentx_folder / page).write_text("---\ntitle: New\n---\n\nIssue #998 is open. Issue #999 is open.")

    assert "\n  #998 in harbor/billing, #999 in harbor/billing: 127.0.0.1" in typed(f"wiki verify {page}", 1)
    assert "Could not check #999 in harbor/billing: " in typed(f"wiki verify {page} --format github", 1)
    assert '"reference": "#998 in harbor/billing"' in typed(f"wiki verify {page} --json", 1)


def test_advice_names_the_command_as_it_was_typed(agentx_folder):
    def run(line):
        command = [Path(sys.executable).with_name("agentx-wiki"), *line.split()]
        return subprocess.run(command, cwd=agentx_folder, capture_output=True, text=True, timeout=180)

    assert "like this: agentx-wiki config set" in run("schedule list").stderr
    assert "`agentx-wiki wiki answer e860a04653fd VALUE`" in run("wiki lint").stdout


def test_only_advice_is_renamed(monkeypatch):
    monkeypatch.setattr(sys, "argv", ["/bin/agentx-wiki"])
    rest = " Where `agentx` is AgentX's, see agentx.json.\n+Run `agentx wiki lint`."

    assert as_called(f"Run `agentx doctor`.{rest}") == f"Run `agentx-wiki doctor`.{rest}"
