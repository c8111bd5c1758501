"""Reading a tool call: its arguments, and for a shell what it ran."""

import json
import re
from typing import Any

from agentx_models.traces import Step

_CLASSES = {
    "shell": "bash shell sh exec exec_command local_shell run_command run_shell_command terminal powershell",
    "file": "read write edit multiedit notebookedit glob grep ls apply_patch read_file write_file edit_file",
    "web": "webfetch websearch web_fetch web_search fetch browser",
    "delegate": "task agent spawn_agent",
}
_CLASS_OF = {tool: name for name, tools in _CLASSES.items() for tool in tools.split()}
_CLASS_BY_WORD = {
    "email": re.compile("mail"),
    "message": re.compile("telegram|whatsapp|slack|discord|send_?message"),
    "tracker": re.compile("github|gitlab|gitea|jira|linear"),
}
_STRING_FIELD = re.compile(r'"(\w+)":\s*"((?:[^"\\]|\\.)*)')
_PART = re.compile(r"""(?:"[^"]*"|'[^']*'|[<>]&|&>|[^;&|\n])+""")
_PRELUDE = re.compile(r"(?:\w+=\S*\s+|sudo\s+|time\s+|timeout\s+\d+\w?\s+)*")
_WITH_SUBCOMMANDS = re.compile(
    r"git|gh|glab|npm|npx|pnpm|yarn|bun|pip3?|uv|poetry|cargo|go|docker|kubectl|helm|terraform|make|aws|gcloud"
    r"|az|apt|apt-get|brew|systemctl|bundle|dotnet|mvn|gradle|python[\d.]*|node|bash|sh|agentx"
)


def tool_class(tool: str) -> str:
    """email, message, web, file, shell, delegate, tracker, an MCP server's name, or other."""
    name = tool.lower()
    by_word = (kind for kind, word in _CLASS_BY_WORD.items() if word.search(name))
    if known := _CLASS_OF.get(name) or next(by_word, None):
        return known
    return name.split("__")[1] if name.startswith("mcp__") else "other"


def short_name(tool: str) -> str:
    """`update_ticket` for `mcp__helpdesk__update_ticket`."""
    return tool.rpartition("__")[2] or tool


def arguments(step: Step) -> dict[str, Any]:
    """The arguments by name. Of an input that was cut short, the texts that can still be read."""
    text = (step.input or "").strip()
    if not text.startswith("{"):
        return {"input": text} if text else {}
    try:
        return dict(json.loads(text))
    except (ValueError, RecursionError):
        fields = reversed(_STRING_FIELD.findall(text))
        return {name: value.replace('\\"', '"').replace("\\n", "\n") for name, value in fields}


def command_of(step: Step) -> str:
    """What a shell tool ran. Empty for any other tool."""
    if _CLASS_OF.get(step.tool.lower()) != "shell":
        return ""
    given = arguments(step)
    command = given.get("command") or given.get("cmd") or given.get("input") or ""
    if isinstance(command, list):
        words = list(map(str, command))
        command = words[2] if words[1:2] in (["-lc"], ["-c"]) and words[2:] else " ".join(words)
    return re.sub(r"^(?:cd \S+ *(?:&&|;) *)+", "", str(command).strip())


def programs(command: str) -> list[str]:
    """What a command line runs, such as `git push` and `pytest`. A here-document's text is no command."""
    found = []
    for part in _PART.findall(command.partition("<<")[0]):
        if words := _PRELUDE.sub("", part.strip(), count=1).split():
            name = words[0].rpartition("/")[2]
            rest = [word.rpartition("/")[2] for word in words[1:4] if word not in ("-m", "run")]
            takes_one = _WITH_SUBCOMMANDS.fullmatch(name) and rest and re.fullmatch(r"\w[\w:.-]*", rest[0])
            found.append(f"{name} {rest[0]}" if takes_one else name)
    return found
