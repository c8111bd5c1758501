"""The lines of standard input, each one message. The SDK would hold a line of any length."""

import os
import re
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress

from anyio.to_thread import run_sync
from mcp.types import INVALID_REQUEST, ErrorData, JSONRPCError
from pydantic_core import from_json

MAX_MESSAGE_BYTES = 16_000_000

_END_BYTES = 1000
_LAST_ID = re.compile(rb'[,{]\s*"id"\s*:\s*(-?\d{1,18}|"[^"\\]*")\s*(?:,\s*"\w+"\s*:\s*"[^"\\]*"\s*)*}\s*$')


class Messages:
    """It takes standard input for itself, so that no child process can read a message."""

    def __init__(self) -> None:
        self._input = os.fdopen(os.dup(sys.stdin.fileno()), "rb", closefd=False)
        with open(os.devnull, "rb") as nothing:
            os.dup2(nothing.fileno(), sys.stdin.fileno())

    async def lines(self, refuse: Callable[[JSONRPCError], Awaitable[None]]) -> AsyncIterator[str]:
        while line := await run_sync(self._input.readline, MAX_MESSAGE_BYTES + 1):
            if len(line) <= MAX_MESSAGE_BYTES or line.endswith(b"\n"):
                yield line.decode(errors="replace")
            else:
                await refuse(_too_large(line[:_END_BYTES], await run_sync(self._end_of, line)))

    def _end_of(self, start: bytes) -> bytes:
        """Pass over the rest of the line."""
        end = start[-_END_BYTES:]
        while not end.endswith(b"\n") and (more := self._input.readline(1 << 20)):
            end = (end + more)[-_END_BYTES:]
        return end


def _too_large(start: bytes, end: bytes) -> JSONRPCError:
    """Without the request's id, a client would wait on. Some write it first, and some last."""
    id = None
    with suppress(ValueError, AttributeError):
        last = _LAST_ID.search(end)
        id = from_json(last[1]) if last else from_json(start, allow_partial=True).get("id")
    message = f"The message is over the limit of {MAX_MESSAGE_BYTES:,} bytes. Send less."
    return JSONRPCError(
        jsonrpc="2.0",
        id=id if type(id) in (int, str) else None,
        error=ErrorData(code=INVALID_REQUEST, message=message),
    )
