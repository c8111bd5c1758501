"""A tool call as a step that others could follow: what it did, without the values of that one time."""

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

from agentx_core.lessons.calls import arguments, command_of, programs, tool_class
from agentx_core.lessons.error_classes import UNSPACED
from agentx_core.lessons.personal import impersonal
from agentx_core.secrets import mask
from agentx_core.text import one_line
from agentx_models.traces import Step

SAME_FILE = "the same file"

_COMMAND_CHARS = 200
_SETTING_CHARS = 80
_MOST_SETTINGS = 4
_OF_A_PERSON = re.compile(r"(?i)user|name|customer|mail|address|phone|recipient|^(?:to|cc|from)$|id$")
_BOOKKEEPING = re.compile(
    r"(?i)think|todo_?(?:write|read)|update_plan|task(?:create|update|list|get|output)|toolsearch|\w+planmode"
    r"|bashoutput|write_stdin"
)
_LOOKING_TOOLS = frozenset({"read", "read_file", "glob", "grep", "ls"})
_LOOKING = frozenset(
    """cd ls cat head tail grep rg find pwd echo wc which sed awk sort uniq tree stat file less printf true
    diff jq date""".split()  # noqa: SIM905
) | {f"git {name}" for name in ("status", "diff", "log", "show", "branch", "remote")}
_VALUE = re.compile(rf"[{UNSPACED}]+|(?:(?![{UNSPACED}])[\w.@/~\\+%#-])*[^\W{UNSPACED}]")
_QUOTED = re.compile(r"\"[^\"]*\"|'[^']*'")
_PLAIN = re.compile(r"--?[A-Za-z][\w-]*|[a-z][a-z_-]*\d?|\d{1,4}")


class Move(NamedTuple):
    tool: str
    what: str
    """The programs that a shell ran, or the name of the file. Empty when the record does not say."""
    command: str = ""
    looks: bool = False
    """It only read files or listed them."""
    settings: tuple[tuple[str, str], ...] = ()
    """The short arguments, as JSON."""

    @property
    def key(self) -> tuple[str, str]:
        return self.tool, self.what

    @property
    def edits(self) -> bool:
        return tool_class(self.tool) == "file" and not self.looks

    @property
    def is_specific(self) -> bool:
        """`Bash` or `Edit` alone tells nobody what to do."""
        return bool(self.what) or tool_class(self.tool) not in ("shell", "file", "delegate", "web")


def move_of(step: Step) -> Move | None:
    """None for a call that only keeps the agent's own notes."""
    if _BOOKKEEPING.fullmatch(step.tool):
        return None
    if command := command_of(step):
        ran = programs(command)
        acting = [name for name in ran if name not in _LOOKING]
        line = one_line(mask(command.partition("<<")[0]), 2 * _COMMAND_CHARS)
        return Move(step.tool, " ".join(dict.fromkeys(acting or ran)), line, not acting)
    given = arguments(step)
    if tool_class(step.tool) == "file":
        name = re.split(r"[/\\]", str(given.get("file_path") or given.get("path") or ""))[-1]
        return Move(step.tool, name, looks=step.tool.lower() in _LOOKING_TOOLS)
    shown = ((name, json.dumps(value, ensure_ascii=False)) for name, value in given.items())
    return Move(step.tool, "", settings=tuple(pair for pair in shown if len(pair[1]) <= _SETTING_CHARS))


def is_setting(name: str, value: str) -> bool:
    """Whether an argument may stand in a lesson, given that several sessions agree on it."""
    text = f"{name}={value}"
    return len(value) <= _SETTING_CHARS and not _OF_A_PERSON.search(name) and impersonal(text) == text


def instruction(moves: Sequence[Move]) -> str:
    """One move, as several sessions made it, worded for the next one."""
    move = moves[0]
    if move.command:
        return f"Run {code(common_command([each.command for each in moves]))}"
    if move.what == SAME_FILE:
        return f"Use {code(move.tool)} on {SAME_FILE}"
    if move.what and len(moves) > 1 and all(each.what == move.what for each in moves):
        return f"Use {code(move.tool)} on {code(impersonal(move.what))}"
    agreed = [pair for pair in move.settings if moves[1:] and all(pair in each.settings for each in moves)]
    told = [f"{code(name)} set to {code(value)}" for name, value in agreed if is_setting(name, value)]
    return f"Call {code(move.tool)}{' with ' * bool(told)}{' and '.join(told[:_MOST_SETTINGS])}"


def common_command(commands: Sequence[str]) -> str:
    """What one session alone typed may be private, so only its flags and plain words are kept."""
    if len(set(commands)) > 1:
        commands = [
            _QUOTED.sub(lambda q: q[0] if all(q[0] in c for c in commands) else '"…"', c) for c in commands
        ]
    elif len(commands) == 1:
        text = _QUOTED.sub('"…"', impersonal(commands[0]))
        own = " ".join(programs(text)).split()

        def plain(word: re.Match[str]) -> str:
            is_kept = _PLAIN.fullmatch(word[0]) or word[0].removeprefix("./") in own
            return word[0] if is_kept else _placeholder(word[0])

        return one_line(_VALUE.sub(plain, text), _COMMAND_CHARS)
    return one_line(common_text(commands), _COMMAND_CHARS)


def common_text(texts: Sequence[str]) -> str:
    """The shortest of the texts, with a placeholder for each word that the others do not all have."""
    everywhere = set.intersection(*(set(_VALUE.findall(impersonal(text))) for text in texts))

    def shared(word: re.Match[str]) -> str:
        is_placeholder = word.string[word.start() - 1 : word.start()] == "<"
        return word[0] if word[0] in everywhere or is_placeholder else _placeholder(word[0])

    shortest = impersonal(min(texts, key=lambda text: (len(text.split()), text)))
    return re.sub(r"(<\w+>)(?:[ ,:-]*<\w+>)+", r"\1", _VALUE.sub(shared, shortest))


def code(text: str) -> str:
    """As a code span, in which nothing is read as Markdown."""
    return f"`{one_line(text).replace('`', chr(39))}`"


def _placeholder(word: str) -> str:
    if "/" in word or "\\" in word:
        return "<path>"
    if re.fullmatch(r"\d{4}-\d\d-\d\d", word):
        return "<date>"
    return "<n>" if word[0].isdigit() else "<value>"
