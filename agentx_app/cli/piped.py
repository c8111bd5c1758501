"""A text that is given as `-`, and read from standard input."""

import sys

from agentx_core.errors import UsageError

MAX_PIPED_BYTES = 16_000_000


def piped_text() -> str:
    from agentx_core.files import decode

    if len(data := sys.stdin.buffer.read(MAX_PIPED_BYTES + 1)) > MAX_PIPED_BYTES:
        raise UsageError(
            f"Standard input is over the limit of {MAX_PIPED_BYTES:,} bytes.", "Check what is piped in."
        )
    return decode(data)
