"""The reference of the settings, from their own models."""

import json
from collections.abc import Iterator
from pathlib import Path

from agentx_core.config.keys import Shape, shapes_at
from agentx_core.jsonedit import Step

HERE = Path(__file__).parent
SOURCES: list[Step] = ["wiki", "query", "live", "sources", 0]

_HEAD = "| Key | Value | Default | Meaning |\n|---|---|---|---|"
_TYPES = {"string": "text", "boolean": "true or false", "array": "list", "object": "text by name"}


def page() -> str:
    parts = [(HERE / "settings.intro.txt").read_text(encoding="utf-8").strip()]
    for section in ("wiki", "lessons", "knowledge", "llm", "node", "agents", "channels", "mesh"):
        parts += [f"## `{section}`", "\n".join([_HEAD, *_rows([section], section)])]
    parts += ["## Sources", "Each entry of `wiki.query.live.sources` has a `type`, and that type's keys."]
    for source in shapes_at(SOURCES):
        keys = dict(source["properties"])
        kind = keys.pop("type")["const"]
        rows = [_row(name, shape, name in source["required"]) for name, shape in keys.items()]
        parts += [f"### `{kind}`", "\n".join([_HEAD, *rows])]
    rows = [*_rows([*SOURCES, "repos", 0], "")]
    parts += ["### An entry of `repos`", 'Either `"owner/name"`, or an object:', "\n".join([_HEAD, *rows])]
    return "\n\n".join(parts) + "\n"


def _rows(path: list[Step], key: str) -> Iterator[str]:
    section = shapes_at(path)[0]
    if "$ref" in section.get("items", {}):
        yield from _rows([*path, 0], f"{key}[]")
    elif "properties" not in section:
        yield from _rows([*path, "any"], f"{key}.<name>")
    for name, shape in section.get("properties", {}).items():
        inner = f"{key}.{name}".lstrip(".")
        if "$ref" in shape or (name != "repos" and "$ref" in shape.get("items", {})):
            yield from _rows([*path, name], inner)
        else:
            yield _row(inner, shape, name in section.get("required", ()))


def _row(key: str, shape: Shape, required: bool) -> str:
    default = shape.get("default")
    shown = "required" if required else "unset" if default is None else f"`{json.dumps(default)}`"
    return f"| `{key}` | {_value(shape.get('anyOf', [shape])[0])} | {shown} | {shape['description']} |"


def _value(shape: Shape) -> str:
    if "enum" in shape:
        return ", ".join(f"`{choice}`" for choice in shape["enum"])
    if "enum" in shape.get("items", {}):
        return f"list of {_value(shape['items'])}"
    if shape["type"] in ("integer", "number"):
        least = shape["minimum"]
        return f"{least} to {shape['maximum']:,}" if "maximum" in shape else f"{least} or more"
    return _TYPES[shape["type"]]
