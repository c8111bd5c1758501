"""AgentX's stamps: `<what>@<version>`, by which something that was offered once is known again."""

import hashlib

NO_TOOL = "no-tool"
"""Stands for the tool of a run that failed before it called any."""


def subject_of(kind: str, signature: str) -> str:
    """The part of a failure's or a procedure's stamp that stays the same as it recurs."""
    digest = hashlib.sha1(signature.encode(errors="replace"), usedforsecurity=False).hexdigest()
    return f"{kind}:{digest[:10]}"


def failure_subject(agent: str, tool: str, status: str, error_class: str) -> str:
    return subject_of("failure", f"{agent}|{tool}|{status}|{error_class or status}")


def failure_key(tool: str | None, error_class: str) -> str:
    """`tool|class`. Unlike a subject, it is the same for every agent that meets the failure."""
    return f"{tool or NO_TOOL}|{error_class}"


def level_of(sessions: int) -> int:
    """Rises at 2, 4, 8, 16 sessions and so on."""
    return sessions.bit_length() - 1


def split_stamp(stamp: str) -> tuple[str, str]:
    subject, at, version = stamp.rpartition("@")
    return (subject, version) if at else (stamp, "")
