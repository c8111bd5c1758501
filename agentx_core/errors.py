"""The one error type that reaches users.

AgentxError            exit 1: the job failed
├── UsageError         exit 2: the command was asked wrongly
├── ConfigError        `agentx.json` or `.env` is wrong
└── Conflict           a file changed, or is locked, under a writer

Packages add their own subclasses, named for what happened.
"""

import errno


class AgentxError(Exception):
    """A cause and the next step, each one sentence."""

    exit_code = 1

    def __init__(self, cause: str, next_step: str = "") -> None:
        super().__init__(cause, next_step)
        self.cause = cause
        self.next_step = next_step

    def __str__(self) -> str:
        return f"{self.cause} {self.next_step}".strip()


class UsageError(AgentxError):
    exit_code = 2


class ConfigError(AgentxError):
    pass


class Conflict(AgentxError):
    pass


def is_out_of_room(error: BaseException | None) -> bool:
    """Whether a full disk lies behind the error, so that whatever is written next would fail too."""
    if error is None:
        return False
    return (
        getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        or getattr(error, "sqlite_errorname", None) in ("SQLITE_FULL", "SQLITE_IOERR_WRITE")
        or is_out_of_room(error.__context__)
    )
