"""Types a page's commands, in order, as one shell session."""

import os
import re
import subprocess
from unittest import mock

from tests.docs.matching import match
from tests.docs.not_run import excuse_for
from tests.docs.syntax import calls_in, fault_in

OURS = ("agentx", "agentx-wiki")
PROGRAMS = {*OURS, "cat", "cd", "cp", "curl", "echo", "export", "git", "grep", "head", "ls", "mkdir"}
PROGRAMS |= {"mkdocs", "mv", "printf", "rm", "tar"}

_QUOTED = re.compile(r"""'[^']*'|"(?:(?!\$\()[^"])*"|(?<!\S)#.*|<<[\s\S]*""")
_ASSIGNMENT = re.compile(r"\w+=")


def play(page, stage, cli):
    """A report on each command that does not do what the page says."""
    terminal = Terminal(stage, cli)
    faults = ((command, terminal.fault_in(page, command)) for command in page.commands())
    return [f"{page.name}:{command.line}: {command.text}\n{fault}" for command, fault in faults if fault]


def programs_in(text):
    for part in re.split(r"&&|\|\||[|;]|\$\(", _QUOTED.sub("", text).replace("\\\n", " ")):
        words = (word for word in part.split() if not _ASSIGNMENT.match(word))
        if program := next(words, None):
            yield program


class Terminal:
    def __init__(self, stage, cli):
        self._stage, self._cli = stage, cli
        self._last = None
        self._ids = {}
        """The real id for each that the page has shown."""

    def fault_in(self, page, command):
        if not command.text:
            return (
                self._difference(["...", *command.shown, "..."]) if self._last else "It follows no command."
            )
        if fault := next(filter(None, map(fault_in, calls_in(command.text))), None):
            return fault
        self._last = None
        if excuse_for(page.name, command.text):
            return None
        if unknown := set(programs_in(command.text)) - PROGRAMS:
            return f"The tests do not run {', '.join(unknown)}: see tests/docs/not_run.py."
        self._stage.prepare_for(command.text)
        self._last = self._run(command.text)
        if self._last.returncode != command.status:
            return f"It exited {self._last.returncode}, and printed:\n{''.join(self._printed())}"
        return self._difference(command.shown) if any(command.shown) else None

    def _difference(self, shown):
        if (ids := match(shown, *self._printed())) is None:
            return f"It printed:\n{''.join(self._printed())}The page shows:\n" + "\n".join(shown)
        self._ids |= ids
        return None

    def _printed(self):
        return self._stage.as_shown(self._last.stdout), self._stage.as_shown(self._last.stderr)

    def _run(self, text):
        for shown, real in self._ids.items():
            text = text.replace(shown, real)
        text = self._stage.as_real(text)
        is_simple = "<<" not in text and not re.search(r"[|&;<>(]", _QUOTED.sub("", text))
        if is_simple and next(programs_in(text), None) in OURS:
            return self._in_process(text)
        return self._in_bash(text)

    def _in_process(self, text):
        """Bash only splits and expands the words."""
        words = self._in_bash(f"printf '%s\\0' {text}").stdout.split("\0")[:-1]
        env = dict(self._stage.env)
        while _ASSIGNMENT.match(word := words.pop(0)):
            env.update([word.split("=", 1)])
        with mock.patch.dict(os.environ):
            return self._cli(*words, cwd=self._stage.cwd, env=env | self._stage.env_for(words))

    def _in_bash(self, text):
        """The working folder and the variables last, as in one session."""
        stage, kept = self._stage, self._stage.top / "variables"
        script = f"set -a -o pipefail; trap 'env -0 > \"{kept}\"' EXIT\n{text}"
        options = {"cwd": stage.cwd, "env": stage.env, "capture_output": True, "text": True, "timeout": 180}
        done = subprocess.run(["bash", "-c", script], stdin=subprocess.DEVNULL, **options)
        stage.env = dict(pair.split("=", 1) for pair in kept.read_text().split("\0")[:-1])
        stage.env.pop("SHLVL", None)
        stage.cwd = stage.env["PWD"]
        return done
