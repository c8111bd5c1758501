"""The settings in force, fit to print."""

import re
from collections.abc import Sequence
from typing import Any

from agentx_core.config.keys import key_text, parse_key, shapes_at
from agentx_core.config.loading import read_document
from agentx_core.config.problems import meant_by
from agentx_core.config.variables import REFERENCE
from agentx_core.errors import UsageError
from agentx_core.jsonedit import MISSING, Step, value_at
from agentx_core.secrets import MASK, contains_secret, mask
from agentx_core.workspace import Workspace

_SECRET_NAME = re.compile(
    r"(?i)(?:token|secret|passw(?:or)?d|pass|key|credential|authorization|cookie|^notify)s?$"
)


def get_setting(workspace: Workspace, key: str | None = None) -> Any:
    """The value at `key`, or all settings, with defaults filled in and secrets masked."""
    written = read_document(workspace.config_path) if workspace.config_path else {}
    settings = _shown(workspace.config.model_dump(mode="json"), written, [])
    path = [] if key is None else parse_key(key, settings)
    value = value_at(settings, path)
    if value is not MISSING:
        return value
    if shapes_at(path):
        raise UsageError(f"{key_text(path)} is not set.", "See what is with `agentx config get`.")
    meant = likely_meant(path)
    step = f"Did you mean {meant}?" if meant else "See them all with `agentx config get`."
    raise UsageError(f"{mask(key_text(path))} is not a setting.", step)


def likely_meant(path: Sequence[Step]) -> str | None:
    """The setting that a key which is not ours comes close to."""
    at = next((at for at in range(len(path)) if not shapes_at(path[: at + 1])), None)
    if at is None:
        return None
    known = [name for shape in shapes_at(path[:at]) for name in shape.get("properties", {})]
    meant = meant_by(f"{key_text(path[:at])}." if at else "", str(path[at]), known)
    return meant and meant + key_text(path).removeprefix(key_text(path[: at + 1]))


def names_a_secret(path: Sequence[Step]) -> bool:
    name = next((step for step in reversed(path) if isinstance(step, str)), "")
    return bool(_SECRET_NAME.search(name)) and list(path[:2]) != ["wiki", "corpora"]


def _shown(value: Any, written: Any, path: list[Step]) -> Any:
    if isinstance(value, dict):
        # A value that is only an unset variable was dropped on loading.
        unset = {key: None for key in written if key not in value} if isinstance(written, dict) else {}
        items = (value | unset).items()
        return {key: _shown(item, value_at(written, [key]), [*path, key]) for key, item in items}
    if isinstance(value, list):
        return [_shown(item, value_at(written, [at]), [*path, at]) for at, item in enumerate(value)]
    if isinstance(written, str) and (variables := REFERENCE.findall(written)):
        # What a variable holds is shown only where it is known to be harmless.
        if not shapes_at(path) or any(names_a_secret([name]) for name in (*variables, *path[-1:])):
            value = written
        if REFERENCE.fullmatch(str(value)):
            return value
    if not isinstance(value, str) or not value:
        return value
    if contains_secret(value) and not names_a_secret(path):
        return mask(value)
    return MASK if names_a_secret(path) or contains_secret(f"{path[-1]}={value}") else value
