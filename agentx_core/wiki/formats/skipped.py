"""Warnings about skipped files."""

from collections import defaultdict
from collections.abc import Iterable

from agentx_core.text import one_line
from agentx_models.pages import SkippedDocument, SkippedPage

_MAX_NAMES = 3


def format_skip_warnings(skipped: Iterable[SkippedPage]) -> list[str]:
    """Return one warning for each reason that `SkippedDocument`s share, then one for each other file."""
    paths_by_reason: dict[str, list[str]] = defaultdict(list)
    file_warnings = []
    for file in skipped:
        if isinstance(file, SkippedDocument):
            paths_by_reason[file.reason].append(one_line(file.path))
        else:
            file_warnings.append(f"{one_line(file.path)} is skipped: it {file.reason}.")
    return [_format_group(sorted(paths), reason) for reason, paths in paths_by_reason.items()] + file_warnings


def _format_group(paths: list[str], reason: str) -> str:
    if len(paths) == 1:
        return f"{paths[0]} is skipped: it {reason}."
    names = ", ".join(paths[:_MAX_NAMES])
    if len(paths) > _MAX_NAMES:
        names += f" and {len(paths) - _MAX_NAMES:,} more (see `agentx wiki index --json`)"
    return f"{names} are skipped: each {reason}."
