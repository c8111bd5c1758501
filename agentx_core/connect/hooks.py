"""Our hooks in Claude Code's settings. Every other character of the file stays as it was typed."""

import os
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from agentx_core import jsonedit
from agentx_core.connect.clients import folder_named_by
from agentx_core.connect.connecting import MAX_BYTES, rewrite
from agentx_core.errors import AgentxError
from agentx_core.files import read_text
from agentx_core.jsonedit import MISSING, Step, value_at
from agentx_core.jsonfile import parse_json

# Installed commands name this module, so it can never move.
MODULE = "agentx_app.hook"
# Compaction leaves the transcript whole and ends in a SessionStart, so PreCompact has nothing to do.
EVENTS = ("SessionStart", "UserPromptSubmit", "PostToolUseFailure", "Stop", "SessionEnd")
AGENT_VARIABLE = "AGENTX_AGENT_ID"

_TIMEOUT_SECONDS = 10
_LEFT_ALONE = "The file is unchanged; --no-hooks connects without it."

Settings = dict[str, Any]


class Installed(NamedTuple):
    event: str
    path: list[Step]
    command: str

    def word_after(self, flag: str) -> str | None:
        try:
            words = shlex.split(self.command)
            return words[words.index(flag) + 1]
        except (ValueError, IndexError):
            return None


def settings_file(project: Path | None) -> Path:
    """The user's, or the one of a project that is not shared: the command holds this machine's paths."""
    if project is None:
        return folder_named_by("CLAUDE_CONFIG_DIR", "~/.claude") / "settings.json"
    return project / ".claude" / "settings.local.json"


def hook_command(server_command: list[str]) -> str:
    """A line for `sh`, with the server's options. It succeeds even when this Python is gone."""
    options = server_command[server_command.index("mcp") + 1 :]
    # With -P, the files of the client's project cannot stand in for our modules.
    return f"{shlex.join([sys.executable, '-P', '-m', MODULE, *options])} || true"


def read_settings(file: Path) -> Settings:
    return _parsed(read_text(file, MAX_BYTES) if os.path.exists(file) else "", str(file))


def installed_in(settings: Settings) -> Iterator[Installed]:
    for event, groups in settings.get("hooks", {}).items():
        for at, group in enumerate(_listed(groups)):
            for place, hook in enumerate(_listed(group.get("hooks") if isinstance(group, dict) else None)):
                command = hook.get("command") if isinstance(hook, dict) else None
                if isinstance(command, str) and f" -m {MODULE} " in command:
                    yield Installed(event, ["hooks", event, at, "hooks", place], command)


def install(file: Path, command: str, agent: str) -> bool:
    """Whether the file changed. What the user added to one of our hooks, such as a `timeout`, stays."""
    return rewrite(file, lambda text: _with_hooks(text, str(file), command, agent))


def uninstall(file: Path) -> bool:
    """A file that holds no hook of ours need not even parse."""
    if not os.path.isfile(file) or MODULE not in read_text(file, MAX_BYTES):
        return False
    return rewrite(file, lambda text: _without_hooks(text, str(file)))


def snippet(command: str, agent: str) -> str:
    return _with_hooks("", "The hooks", command, agent)


def _with_hooks(original: str, name: str, command: str, agent: str) -> str:
    text = original if original.strip() else "{}\n"
    if _parsed(text, name).get("env", {}).get(AGENT_VARIABLE) != agent:
        text = _set(text, name, ["env", AGENT_VARIABLE], agent)
    for event in EVENTS:
        settings = _parsed(text, name)
        ours = [hook for hook in installed_in(settings) if hook.event == event]
        for twin in reversed(ours[1:]):
            text = _cut(text, name, twin.path)
        if not ours:
            group = {"hooks": [{"type": "command", "command": command, "timeout": _TIMEOUT_SECONDS}]}
            text = _set(text, name, ["hooks", event, len(settings.get("hooks", {}).get(event, []))], group)
        elif ours[0].command != command:
            text = jsonedit.with_value(text, [*ours[0].path, "command"], command)
    return text


def _without_hooks(text: str, name: str) -> str:
    settings = _parsed(text, name)
    ours = list(installed_in(settings))
    for hook in reversed(ours):
        text = _cut(text, name, hook.path)
    agent = settings.get("env", {}).get(AGENT_VARIABLE)
    if agent and any(hook.word_after("--agent") == agent for hook in ours):
        text = _cut(text, name, ["env", AGENT_VARIABLE])
    return text


def _set(text: str, name: str, path: list[Step], value: Any) -> str:
    """Set a value, with whichever of its parents are missing."""
    settings = _parsed(text, name)
    while value_at(settings, path[:-1]) is MISSING:
        path, value = path[:-1], [value] if isinstance(path[-1], int) else {path[-1]: value}
    return jsonedit.with_value(text, path, value)


def _cut(text: str, name: str, path: list[Step]) -> str:
    """Take a value out, with the parents that held nothing else. A group is nothing without its hooks."""
    settings = _parsed(text, name)
    while path[1:] and (len(value_at(settings, path[:-1])) == 1 or path[3:] == ["hooks"]):
        path = path[:-1]
    return jsonedit.without(text, path)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _parsed(text: str, name: str) -> Settings:
    try:
        settings = parse_json(text, name) if text.strip() else {}
    except AgentxError as error:
        raise AgentxError(error.cause, f"{error.next_step} {_LEFT_ALONE}") from None
    if not isinstance(settings, dict):
        raise AgentxError(f"{name} must hold one JSON object.", f"Correct it. {_LEFT_ALONE}")
    for key in ("env", "hooks"):
        if not isinstance(settings.get(key, {}), dict):
            raise AgentxError(f"In {name}, {key} must be an object.", f"Correct it. {_LEFT_ALONE}")
    for event in EVENTS:
        if not isinstance(settings.get("hooks", {}).get(event, []), list):
            raise AgentxError(f"In {name}, hooks.{event} must be a list.", f"Correct it. {_LEFT_ALONE}")
    return settings
