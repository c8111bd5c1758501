"""Asking git about the repository that holds the settings."""

import subprocess
from pathlib import Path


def git_says(root: Path, *arguments: str) -> str:
    """Nothing where there is no git, or no repository."""
    try:
        ran = subprocess.run(
            ["git", *arguments], cwd=root, stdin=subprocess.DEVNULL, capture_output=True, timeout=10
        )
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return ran.stdout.decode(errors="replace").strip()


def would_be_committed(file: Path) -> bool:
    """It is tracked, or `git add -A` would take it."""
    listing = ("ls-files", "--cached", "--others", "--exclude-standard", "--", file.name)
    return file.is_file() and bool(git_says(file.parent, *listing))
