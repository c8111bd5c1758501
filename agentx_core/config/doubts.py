"""What valid settings point at that is not there."""

import os
from collections.abc import Iterator
from typing import Any

from agentx_core.config.keys import key_text, shapes_at
from agentx_core.config.loading import read_document
from agentx_core.config.variables import REFERENCE, odd_lines
from agentx_core.jsonedit import Step
from agentx_core.secrets import is_variable_name, mask
from agentx_core.workspace import Workspace


def doubts_about_files(workspace: Workspace) -> Iterator[str]:
    """Near misses, lines of `.env` that cannot be used, and references to variables that are not set."""
    yield from workspace.warnings
    yield from (f"{problem} {fix}" for problem, fix in odd_lines(workspace.root))
    for path, text in _texts(read_document(workspace.config_path) if workspace.config_path else {}, []):
        for name in REFERENCE.findall(text):
            if workspace.env.get(name) is None and shapes_at(path):
                yield f"{key_text(path)} uses {name}, which is not set. Put it in .env."


def doubts_about_targets(workspace: Workspace) -> Iterator[str]:
    """Variables, files and folders that the settings name and that do not exist."""
    for path, text in _texts(workspace.config.model_dump(mode="json"), []):
        key, name = key_text(path), path[-1]
        if not text or not shapes_at(path):
            continue
        if name == "dir" or path[:2] == ["wiki", "corpora"]:
            if not os.path.isdir(workspace.path(text)):
                yield f"{key} names {mask(text)}, which is not a folder. Create it, or correct the path."
        elif name in ("tokenFile", "caFile") and not os.path.isfile(workspace.path(text)):
            yield f"{key} names {mask(text)}, which is not a file. Correct the path."
        elif name in ("tokenEnv", "apiKeyEnv") and workspace.env.get(text) is None:
            if not is_variable_name(text):
                yield f"{key} must be the name of a variable, not its value. Put the value in .env."
            else:
                yield f"{key} names {text}, which is not set. Put it in .env."


def _texts(value: Any, path: list[Step]) -> Iterator[tuple[list[Step], str]]:
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, dict | list):
        for step, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _texts(item, [*path, step])
