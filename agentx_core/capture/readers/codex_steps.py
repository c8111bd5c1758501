"""How a tool call ended, in each of the forms that Codex has written."""

import re
from typing import Any, NamedTuple

from agentx_core.capture.untyped import obj, parsed, string, text_of
from agentx_core.capture.values import status_of_text
from agentx_models.traces import StepStatus

_EXIT = re.compile(r"^(?:Process exited with code|Exit code:?) (-?\d{1,9})\s*$", re.MULTILINE)
_OUTPUT = re.compile(r"^Output:\s?", re.MULTILINE)
_DENIED = re.compile(r"[^\n]{0,80}\brejected by (?:the )?user|user (?:rejected|cancell?ed) MCP")
_STOPPED = re.compile(r"(?:Wall time[^\n]*\n)?aborted")
_FAILED = re.compile(r"Script failed|(?:\w+ ){1,2}failed\b|failed (?:to|in) ")


class Ended(NamedTuple):
    tool: str
    input: Any
    status: StepStatus
    text: str


def ended_in(event: dict[str, Any]) -> Ended | None:
    """The command, patch or MCP call that an event tells of. Only the event says for sure that it failed."""
    kind = event.get("type")
    if kind in ("McpToolCall", "mcp_tool_call_end"):
        return _mcp_call(event)
    if kind in ("FileChange", "patch_apply_end"):
        return _process(event, "apply_patch", {"files": list(obj(event.get("changes")))})
    # What the person runs with `!` is not the agent's work.
    if kind == "CommandExecution" and event.get("source") != "user_shell":
        command = event.get("command")
        if isinstance(command, list):
            command = " ".join(map(str, command[2:] if command[1:2] in (["-lc"], ["-c"]) else command))
        return _process(event, "exec_command", {"cmd": command})
    return None


def outcome_of(output: Any) -> tuple[StepStatus, str]:
    """From what the model was given back, which has no error flag."""
    text, form = text_of(output), obj(parsed(output))
    if "output" in form and isinstance(code := obj(form.get("metadata")).get("exit_code"), int):
        text = string(form["output"])
    else:
        # What a command prints may itself look like an exit line.
        head, *printed = _OUTPUT.split(text, maxsplit=1)
        if not (printed and (found := _EXIT.search(head))):
            if _DENIED.match(text) or _STOPPED.match(text):
                return "denied" if _DENIED.match(text) else "interrupted", text
            return "error" if _FAILED.match(text) else status_of_text(text), text
        code, text = int(found[1]), printed[0]
    return ("error", f"Exit code {code}\n{text}") if code else ("ok", text)


def _process(event: dict[str, Any], tool: str, given: Any) -> Ended:
    streams, code = (string(event.get(key)) for key in ("stderr", "stdout")), event.get("exit_code")
    text = "\n".join(filter(None, streams)) or string(event.get("aggregated_output"))
    failed = bool(code) or event.get("status") == "failed" or event.get("success") is False
    status: StepStatus = "denied" if event.get("status") == "declined" else "error" if failed else "ok"
    return Ended(tool, given, status, f"Exit code {code}\n{text}" if code else text)


def _mcp_call(event: dict[str, Any]) -> Ended:
    asked, result = obj(event.get("invocation")) or event, obj(event.get("result"))
    error = string(result.get("Err")) or string(obj(event.get("error")).get("message"))
    result = obj(result.get("Ok")) or result
    failed = error or result.get("isError") or event.get("status") == "failed"
    status: StepStatus = "denied" if _DENIED.match(error) else "error" if failed else "ok"
    tool = f"mcp__{string(asked.get('server'))}__{string(asked.get('tool'))}"
    return Ended(tool, asked.get("arguments"), status, error or text_of(result.get("content")))
