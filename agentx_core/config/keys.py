"""Keys as people type them, such as `wiki.query.live.sources[0].url`, and what the settings expect there."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

from agentx_core.errors import UsageError
from agentx_core.jsonedit import Step, value_at
from agentx_models.config import Config

Shape = dict[str, Any]
"""A piece of JSON schema."""


_STEP = re.compile(r'\[(\d{1,9})\]|\["([^"]+)"\]|(?:^|\.)([^.\[\]\s=]+)')
_MAX_STEPS = 32


def parse_key(key: str, document: Any) -> list[Step]:
    """An index may be written `sources[0]` or `sources.0`, and a name with a dot `agents["a.b"]`."""
    path: list[Step] = []
    at = 0
    while at < len(key) or not path:
        match = _STEP.match(key, at)
        if not match or len(path) == _MAX_STEPS:
            raise UsageError("That is not a key.", "Write it like wiki.query.live.sources[0].url.")
        name = match[2] or match[3]
        if name is None or (re.fullmatch(r"[0-9]{1,9}", name) and _is_list(path, document)):
            path.append(int(match[1] or name))
        else:
            path.append(name)
        at = match.end()
    return path


def key_text(path: Sequence[Step]) -> str:
    steps = (f"[{s}]" if isinstance(s, int) else f'["{s}"]' if "." in s else f".{s}" for s in path)
    return "".join(steps).removeprefix(".")


def shapes_at(path: Sequence[Step]) -> list[Shape]:
    """Each form that the setting may take. None at all for a key that is not ours."""
    shapes = [config_schema()]
    for step in path:
        shapes = [form for shape in shapes for form in _forms(_child(shape, step))]
    return shapes


def types_at(path: Sequence[Step]) -> set[str]:
    return {shape["type"] for shape in shapes_at(path)} - {"null"}


@cache
def config_schema() -> Shape:
    return Config.model_json_schema()


def _is_list(path: Sequence[Step], document: Any) -> bool:
    return "array" in types_at(path) or isinstance(value_at(document, path), list)


def _child(shape: Shape, step: Step) -> Any:
    if isinstance(step, int):
        return shape.get("items")
    return shape.get("properties", {}).get(step) or shape.get("additionalProperties")


def _forms(shape: Any) -> list[Shape]:
    if not isinstance(shape, dict):
        return []
    if "$ref" in shape:
        return [config_schema()["$defs"][shape["$ref"].rpartition("/")[2]]]
    choices = shape.get("anyOf") or shape.get("oneOf")
    return [form for choice in choices for form in _forms(choice)] if choices else [shape]
