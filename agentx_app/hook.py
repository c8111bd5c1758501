"""What Claude Code's hooks run: `python -m agentx_app.hook --agent A --cwd DIR [--dir DIR]`.

The event comes as JSON on standard input. Exit status 2 would drop the user's prompt, and output on Stop
would keep the agent going. So this uses no argument parser, always exits 0, and takes trouble to a log.
"""

import gc
import json
import os
import sys
import threading
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from agentx_core.wiki.folder import Wiki

# Past 10,000, the client shows the agent a preview in place of the text.
_MAX_CHARACTERS = 9_900
_MAX_INPUT_BYTES = 50_000_000
_DEADLINE_MS = 5_000
_CAPTURE_DEADLINE_MS = 900_000
_REPLY_END = 200
_CAPTURE = "Capture"
"""Our own event, by which the Stop hook hands its work to a process in the background."""


class _Hook:
    def __init__(self, arguments: list[str]) -> None:
        self._arguments = arguments
        self._options = dict(zip(arguments[::2], arguments[1::2], strict=False))
        self._root = Path(self._options.get("--cwd", "."))
        self._name = "Input"
        self._event: dict[str, Any] = {}
        self._is_well = True

    def run(self) -> None:
        given = os.environ.get("AGENTX_HOOK_DEADLINE_MS", "")
        deadline = self._end_after(int(given) if given.isdecimal() else _DEADLINE_MS)
        self._event = _read_event()
        name = self._text("hook_event_name")
        work = {
            "SessionStart": self._give_context,
            "UserPromptSubmit": self._give_context,
            "PostToolUseFailure": self._give_context,
            "Stop": self._start_capture,
            "SessionEnd": self._start_capture,
            _CAPTURE: self._capture,
        }.get(name)
        if work is None:
            return
        self._name = name
        if name == _CAPTURE:
            deadline.cancel()
            self._end_after(_CAPTURE_DEADLINE_MS)
        work()
        if self._is_well:
            from agentx_core.context.hook_log import note_success

            note_success(self._root, name)

    def report(self, message: str) -> None:
        from agentx_core.context.hook_log import log_trouble

        self._is_well = False
        log_trouble(self._root, self._name, message)

    def _give_context(self) -> None:
        # Starting numpy's thread pool and searching for pydantic's plugins would slow down every prompt.
        os.environ.update(OPENBLAS_NUM_THREADS="1", PYDANTIC_DISABLE_PLUGINS="1")
        from agentx_core.context.building import build_context
        from agentx_core.context.request import Request
        from agentx_core.context.transcript import last_summary, tail_of

        failed = self._name == "PostToolUseFailure"
        if failed and (
            self._event.get("is_interrupt") or not (self._text("tool_name") and self._text("error"))
        ):
            return
        wiki, agent = self._opened()
        # A summary may reach the disk after the hook that follows compaction, so each prompt looks too.
        is_carrying_on = not (failed or self._text("agent_id"))
        transcript = Path(os.path.expanduser(self._text("transcript_path")))
        request = Request(
            agent=agent,
            message=self._text("prompt"),
            session=(session := self._text("session_id") or None),
            subagent=self._text("agent_id") or None,
            fresh=bool(session) and self._name == "SessionStart" and self._text("source") != "resume",
            summary=last_summary(tail_of(transcript)) if is_carrying_on else "",
            failed_tool=self._text("tool_name") if failed else None,
            error=self._text("error") if failed else None,
            max_characters=_MAX_CHARACTERS,
        )
        block = build_context(wiki, request)
        if block.text:
            output = {"hookEventName": self._name, "additionalContext": block.text}
            print(json.dumps({"hookSpecificOutput": output}), flush=True)
        for warning in block.warnings:
            self.report(warning)

    def _start_capture(self) -> None:
        import subprocess

        if not (transcript := self._text("transcript_path")):
            raise ValueError("the event names no transcript")
        handed = {
            "hook_event_name": _CAPTURE,
            "transcript_path": os.path.abspath(os.path.expanduser(transcript)),
            "reply_end": self._text("last_assistant_message").strip()[-_REPLY_END:],
        }
        # In a session of its own and with none of our pipes, the client neither waits for it nor ends it.
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "agentx_app.hook", *self._arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        if process.stdin:
            with process.stdin as pipe:
                pipe.write(json.dumps(handed).encode())

    def _capture(self) -> None:
        from agentx_core.context.capturing import capture_turn

        gc.enable()
        wiki, agent = self._opened()
        for trouble in capture_turn(
            wiki, agent, Path(self._text("transcript_path")), self._text("reply_end")
        ):
            self.report(trouble)

    def _opened(self) -> "tuple[Wiki, str]":
        from agentx_core.context.request import agent_of
        from agentx_core.wiki.access import viewer_for
        from agentx_core.wiki.folder import own_wiki
        from agentx_core.workspace import open_workspace

        workspace = open_workspace(self._root)
        # An argument never widens what an agent may read, so the variable comes first.
        agent = agent_of(viewer_for(workspace, workspace.env.agent_id or self._options.get("--agent")))
        folder = self._options.get("--dir")
        return own_wiki(workspace, Path(folder) if folder else None), agent

    def _text(self, key: str) -> str:
        value = self._event.get(key)
        # JSON can hold half a surrogate pair, which no file or hash takes.
        return value.encode(errors="replace").decode() if isinstance(value, str) else ""

    def _end_after(self, milliseconds: int) -> threading.Timer:
        def give_up() -> None:
            # Even the log may be on the disk that hangs.
            said = f"gave up after {milliseconds:,} ms."
            logging = threading.Thread(target=self.report, args=[said])
            logging.start()
            logging.join(1)
            os._exit(0)

        timer = threading.Timer(milliseconds / 1000, give_up)
        timer.start()
        return timer


def _read_event() -> dict[str, Any]:
    if len(data := sys.stdin.buffer.read(_MAX_INPUT_BYTES + 1)) > _MAX_INPUT_BYTES:
        raise ValueError(f"standard input is over the limit of {_MAX_INPUT_BYTES:,} bytes")
    try:
        event = json.loads(data.decode("utf-8-sig", errors="replace"))
    except (ValueError, RecursionError):
        event = None
    if not isinstance(event, dict):
        raise ValueError("standard input is not a hook's JSON")
    return event


def main() -> None:
    # The process is short: collecting garbage, and tearing the modules down, would be a tenth of its time.
    gc.disable()
    try:
        hook = _Hook(sys.argv[1:])
        try:
            hook.run()
        except Exception as error:
            from agentx_core.errors import AgentxError

            hook.report(str(error) if isinstance(error, AgentxError) else f"{type(error).__name__}: {error}")
    finally:
        os._exit(0)


if __name__ == "__main__":
    main()
