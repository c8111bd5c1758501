"""From a pydantic model to a schema that providers enforce, and from their text back to the model."""

import json
import re
from functools import cache
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from agentx_core.llm.errors import OddOutput
from agentx_core.secrets import mask
from agentx_core.text import one_line

T = TypeVar("T", bound=BaseModel)

# llama.cpp unrolls a length limit into its grammar, and refuses a long one.
_LONGEST_ENFORCED = 1000


@cache
def strict_schema(model: type[BaseModel]) -> dict[str, Any]:
    """Every key required and no other allowed, as strict modes demand. Shared: do not change the result."""
    return {**_strict(model.model_json_schema()), "title": model.__name__}


def _strict(node: dict[str, Any]) -> dict[str, Any]:
    if "$ref" in node and "$defs" not in node:
        return {"$ref": node["$ref"]}
    strict = {key: value for key, value in node.items() if key not in ("default", "title", "discriminator")}
    if "oneOf" in strict:
        strict["anyOf"] = strict.pop("oneOf")
    for key in ("$defs", "properties"):
        if key in strict:
            strict[key] = {name: _strict(child) for name, child in strict[key].items()}
    if "anyOf" in strict:
        strict["anyOf"] = [_strict(child) for child in strict["anyOf"]]
    if "items" in strict:
        strict["items"] = _strict(strict["items"])
    if "properties" in strict:
        strict |= {"required": list(strict["properties"]), "additionalProperties": False}
    if strict.get("maxLength", 0) > _LONGEST_ENFORCED:
        del strict["maxLength"]
    return strict


def parse_reply(model: type[T], text: str) -> T:
    try:
        return _validated(model, _unwrapped(text))
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"])) or "the reply"
        problem = "it is not JSON" if first["type"] == "json_invalid" else f"{where}: {first['msg']}"
        raise OddOutput(
            f"The model's reply does not have the form asked for ({one_line(mask(problem), 160)}).",
            "Try again, or use a model that supports structured output.",
        ) from None


def _validated(model: type[T], text: str) -> T:
    try:
        return model.model_validate_json(text)
    except ValidationError as error:
        if not any(each["type"] == "literal_error" for each in error.errors()):
            raise
    schema = strict_schema(model)
    return model.model_validate_json(json.dumps(_recased(json.loads(text), schema, schema.get("$defs", {}))))


def _recased(value: Any, node: dict[str, Any], definitions: dict[str, Any]) -> Any:
    """Claude keeps to the words of an enum, but not always to their capitals."""
    node = definitions[node["$ref"].rpartition("/")[2]] if "$ref" in node else node
    for choice in node.get("anyOf", ()):
        value = _recased(value, choice, definitions)
    if isinstance(value, str):
        return next((word for word in node.get("enum", ()) if str(word).lower() == value.lower()), value)
    if isinstance(value, list):
        return [_recased(each, node.get("items", {}), definitions) for each in value]
    if isinstance(value, dict):
        properties = node.get("properties", {})
        return {key: _recased(each, properties.get(key, {}), definitions) for key, each in value.items()}
    return value


def _unwrapped(text: str) -> str:
    """Servers that do not enforce the schema pass on the model's thinking, or a fence around the JSON."""
    text = text.strip()
    if not text.startswith("{"):
        text = text.split("</think>", 1)[-1].strip()
    if not text.startswith("{") and (fence := re.search(r"```(?:json|JSON)?", text)):
        return text[fence.end() :].rpartition("```")[0]
    return text
