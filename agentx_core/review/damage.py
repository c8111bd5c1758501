"""For a keeper to say which of its files cannot be read."""

from collections.abc import Callable

from agentx_core.errors import AgentxError


def errors_of(*readings: Callable[[], object]) -> list[str]:
    found = []
    for read in readings:
        try:
            read()
        except AgentxError as error:
            found.append(str(error))
    return found
