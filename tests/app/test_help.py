import io
import os
import re
import subprocess
import sys

import pytest
import typer

from agentx_app.cli import app
from agentx_app.cli.terminal import say


def groups(command, path=()):
    if hasattr(command, "commands"):
        yield pytest.param(path, list(command.commands), id=" ".join(path) or "agentx")
        for name, below in command.commands.items():
            yield from groups(below, (*path, name))


@pytest.mark.parametrize(("path", "names"), list(groups(typer.main.get_command(app))))
def test_help_lists_each_command_once_and_cuts_no_summary(cli, path, names):
    text = cli(*path, "--help", env={"COLUMNS": "80"}).stdout

    assert sorted(re.findall(r"(?m)^  ([a-z][a-z-]*)  ", text)) == sorted(names)
    assert not re.search(r"(?m)\w\.\.\.$", text)


def test_help_begins_with_what_a_newcomer_needs(cli):
    assert "Get started:\n  demo " in cli("--help").stdout
    assert "Ask and read:\n  query " in cli("wiki", "--help").stdout


def test_a_hint_follows_its_result_when_both_go_to_one_pipe():
    code = "from agentx_app.cli.terminal import note, say; say('result'); note('hint')"
    buffered = {**os.environ, "PYTHONUNBUFFERED": ""}
    done = subprocess.run(
        [sys.executable, "-c", code], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, env=buffered
    )

    assert done.stdout == b"result\nhint\n"


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("query backups", "'agentx wiki query'?"),
        ("ask backups", "'agentx wiki query'?"),
        ("wiki ask backups", "'agentx wiki query'?"),
        ("wiki doctor", "'agentx doctor'?"),
        ("search backups", "'agentx wiki search' or 'agentx knowledge search'?"),
        ("daemon help", "'agentx daemon --help'?"),
        ("wiki qurey backups", "'query'?"),
    ],
)
def test_a_command_in_the_wrong_group_is_pointed_to_its_place(cli, typed, meant):
    done = cli(*typed.split())

    assert done.returncode == 2
    assert f"Did you mean {meant}" in done.stderr.replace("python -m pytest", "agentx")


def test_a_question_with_no_quotes_is_told_to_take_them(cli):
    done = cli("wiki", "query", "when", "are", "backups", "made")

    assert (done.returncode, done.stdout) == (2, "")
    assert "Put the whole question in quotes" in done.stderr


@pytest.mark.parametrize(
    ("text", "wrap", "lines"),
    [
        ("Backups are kept for 35 days in the bucket.", True, 2),
        ('agentx config set wiki.verify.schedule "0 23 * * *"', False, 1),
        ("https://gitlab.example.com/sample/billing/-/issues/42", True, 1),
    ],
)
def test_a_narrow_terminal_breaks_prose_and_not_what_is_copied(monkeypatch, text, wrap, lines):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setenv("COLUMNS", "30")
    monkeypatch.setenv("TERM", "xterm")
    say(text, file=(screen := Terminal()), indent=2, wrap=wrap)

    assert [line[:2] for line in screen.getvalue().splitlines()] == ["  "] * lines
    assert screen.getvalue().split() == text.split()


def test_a_bad_choice_is_told_without_the_librarys_prefix(cli):
    result = cli("wiki", "verify", "--format", "xml")
    assert result.returncode == 2 and "'--format': 'xml' is not one of 'text'" in result.stderr
