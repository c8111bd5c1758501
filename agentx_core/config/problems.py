"""Putting what is wrong with the settings into words."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any

from pydantic import BaseModel, ValidationError

from agentx_core.config.keys import key_text
from agentx_core.config.variables import REFERENCE
from agentx_core.jsonedit import Step, value_at
from agentx_models.config import Config

_SOURCE_TYPES = ("github", "gitlab", "gitea", "agentx")
_EXPECTED = {
    "missing": "is required; add it",
    "int_parsing": "expected a whole number",
    "int_type": "expected a whole number",
    "finite_number": "expected a whole number",
    "int_from_float": "expected a whole number",
    "bool_parsing": "expected true or false",
    "bool_type": "expected true or false",
    "string_type": "expected text in double quotes",
    "list_type": "expected a list in [ ]",
    "dict_type": "expected an object in { }",
    "model_type": "expected an object in { }",
    "model_attributes_type": "expected an object in { }",
    "too_short": "expected at least one entry",
    "union_tag_not_found": 'expected a "type" of github, gitlab, gitea or agentx',
    "union_tag_invalid": 'expected a "type" of github, gitlab, gitea or agentx',
}
# Under these, an unknown key is likely a mistake. Elsewhere it is likely one of AgentX's.
_OUR_SECTIONS = ("llm", "wiki.query", "wiki.search", "wiki.summaries")
_OTHER_WORDS = {"host": "url", "endpoint": "url", "path": "dir", "folder": "dir", "repositories": "repos"}


def describe_errors(error: ValidationError, document: Any) -> str:
    problems = list_errors(error, document)
    return "; ".join(problems[:5]) + (f"; and {len(problems) - 5} more" if len(problems) > 5 else "")


def list_errors(error: ValidationError, document: Any) -> list[str]:
    """Each wrong key with what it should hold. Values are not repeated, since one may be a token."""
    problems = []
    for item in error.errors():
        expected = _EXPECTED.get(item["type"]) or re.sub(
            r"^Input should be", "expected", item["msg"].removeprefix("Value error, ")
        )
        expected = expected.replace("greater than or equal to", "at least")
        expected = expected.replace("less than or equal to", "at most")
        path = _as_written(item["loc"], document)
        written = value_at(document, path)
        if isinstance(written, str) and (variable := REFERENCE.search(written)):
            expected += f" (check {variable[1]} in .env)"
        problems.append(f"{key_text(path)}: {expected}" if path else expected)
    return problems


def _as_written(location: tuple[Step, ...], document: Any) -> list[Step]:
    """The key without the steps that pydantic adds: a source's type, and `repo` under a bare name."""
    path: list[Step] = []
    after_index = False
    for step in location:
        value = value_at(document, path)
        is_type = after_index and isinstance(value, dict) and step in _SOURCE_TYPES and "type" in value
        if isinstance(value, dict | list) and not is_type:
            path.append(step)
        after_index = isinstance(step, int)
    return path


def near_misses(config: Config) -> Iterator[str]:
    """A warning for each unknown key that is one of ours misspelt, or one of ours in the wrong place."""
    for prefix, section in _sections(config, ""):
        for key in section.model_extra or {}:
            if "." in key and key.partition(".")[0] in keys_of(section):
                yield f'"{prefix}{key}" is ignored. Write each part of the key as an object inside the last.'
            elif meant := meant_by(prefix, key, list(keys_of(section))):
                yield f"{prefix}{key} is not a setting and is ignored. Did you mean {meant}?"


def meant_by(prefix: str, key: str, known: list[str]) -> str | None:
    """The whole key that `key` probably means, in the section at `prefix` with the `known` keys."""
    if not key[:1].isalpha():
        return None  # "$schema", "_comment"
    names, typed = {_plain(name): name for name in known}, _plain(key)
    close = get_close_matches(typed, names, n=3, cutoff=0.75)
    close += [name for name in names if sorted(name) == sorted(typed)]  # Swapped letters, in a short name.
    if not prefix.startswith(_OUR_SECTIONS):
        close = [name for name in close if name[0] == typed[0] and abs(len(name) - len(typed)) <= 2]
    if typed not in names and (home := _home(prefix, key)):
        return home
    if prefix.startswith(_OUR_SECTIONS) or prefix == "wiki.":
        word = _OTHER_WORDS.get(typed, typed)
        close += [name for name in names if len(word) > 2 and (name.endswith(word) or word in _urls(name))]
    return prefix + names[close[0]] if close else None


def _urls(name: str) -> tuple[str, ...]:
    return ("url", "apiurl", "baseurl") if name.endswith("url") else ()


def keys_of(section: BaseModel) -> dict[str, Any]:
    """The section's own settings, by the names they have in the file."""
    return {field.alias or name: getattr(section, name) for name, field in type(section).model_fields.items()}


def _home(prefix: str, key: str) -> str | None:
    """The only place under `wiki` where this key is a setting. Elsewhere, most unknown keys are AgentX's."""
    if not prefix.startswith("wiki.") and (prefix or key not in ("query", "live", "sources")):
        return None
    homes = [path + key for path, section in _sections(Config().wiki, "wiki.") if key in keys_of(section)]
    nested = [home for home in homes if home.startswith(prefix) or prefix.startswith(home.removesuffix(key))]
    return (
        nested[0] if len(nested) == 1 and key not in ("dir", "model", "enabled", "notes", "agent") else None
    )


def _sections(value: Any, prefix: str) -> Iterator[tuple[str, BaseModel]]:
    if isinstance(value, BaseModel):
        yield prefix, value
        value = keys_of(value)
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _sections(item, f"{prefix}{key}.")
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _sections(item, f"{prefix[:-1]}[{index}].")


def _plain(key: str) -> str:
    return re.sub(r"[\W_]", "", key.lower())
