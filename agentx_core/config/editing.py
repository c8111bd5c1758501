"""Changing one setting in `agentx.json`. The file need not be valid, so a wrong value can be repaired."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from agentx_core.config.keys import key_text, parse_key, shapes_at, types_at
from agentx_core.config.loading import find_config, no_config, parse_document, read_document
from agentx_core.config.problems import list_errors, near_misses
from agentx_core.config.showing import likely_meant, names_a_secret
from agentx_core.config.variables import REFERENCE, expand, load_variables
from agentx_core.errors import AgentxError, ConfigError, UsageError
from agentx_core.files import decode, encode_like, update
from agentx_core.jsonedit import MISSING, Step, value_at, with_value, without
from agentx_core.jsonfile import parse_json
from agentx_core.secrets import contains_secret, is_variable_name, mask
from agentx_core.workspace import start_folder
from agentx_models.config import Config
from agentx_models.environment import Variables

# Any other setting could change who an agent is, what it reads, or where pages and tokens are sent.
_OPEN_TO_AGENTS = re.compile(
    r"wiki\.query\.(?:method|candidates|maxPages|pageChars|linkedPages|linkedChars|navigatorModel|answerModel"
    r"|live\.(?:timeoutMs|plannerModel))|wiki\.summaries\.(?:model|batchSize|maxWords)|llm\.timeoutMs"
)
_TRUTHS = {
    "true": True,
    "yes": True,
    "on": True,
    "1": True,
    "false": False,
    "no": False,
    "off": False,
    "0": False,
}


def set_setting(cwd: Path | None, key: str, text: str) -> list[str]:
    """Write the value that `text` stands for at `key`. Returns warnings."""
    return _change(cwd, key, text)


def unset_setting(cwd: Path | None, key: str) -> list[str]:
    """Remove a key or a list's entry, so that its default holds again. Returns warnings."""
    return _change(cwd, key, None)


def _change(cwd: Path | None, key: str, text: str | None) -> list[str]:
    start = start_folder(cwd)
    if not (found := find_config(start)):
        raise no_config(start)
    env, file = load_variables(found[0]), found[1]
    # A reference, written out or in JSON escapes, would let `config get` show what a variable holds.
    if env.agent_id and (not _OPEN_TO_AGENTS.fullmatch(key) or re.search(r"[$\\]", text or "")):
        raise UsageError(
            f"That change could widen what an agent reads, and this runs as the agent {env.agent_id}.",
            "Ask a person to make it.",
        )
    read_document(file)  # Refuses a file that is too large, or binary.
    warnings: list[str] = []

    def change(data: bytes | None) -> bytes:
        source = decode(data or b"")
        before = parse_document(source, file.name)
        path = parse_key(key, before)
        if text is not None:
            value = _typed(text, path, value_at(before, path))
            warnings.extend(_doubts(before, path, value))
            edited = with_value(source, *_at_existing_parent(before, path, value))
        elif value_at(before, path) is MISSING:
            warnings.append(f"{mask(key)} was not set.")
            edited = source
        else:
            edited = without(source, path)
        warnings.extend(_compared(before, parse_document(edited, file.name), path, env, text is not None))
        return encode_like(data or b"", edited)

    update(file, change)
    return warnings


def _typed(text: str, path: list[Step], current: Any) -> Any:
    """What does not fit its setting stays text, for validation to explain."""
    types, word = types_at(path), text.strip()
    if re.search(r"[\ud800-\udfff]", text + key_text(path)):
        raise UsageError("The key or the value is not valid text.", "Check the terminal's encoding.")
    if word == "null" and types:
        raise UsageError(
            "null is not a value.", f"For the default, run: agentx config unset {key_text(path)}"
        )
    if word.startswith(("[", "{")) and (types & {"array", "object"} or isinstance(current, list | dict)):
        try:
            return parse_json(word, "The value")
        except AgentxError as error:
            raise UsageError(error.cause, error.next_step) from None
    if "array" in types:
        return [item.strip() for item in text.split(",") if item.strip()]
    if "boolean" in types:
        return _TRUTHS.get(word.lower(), text)
    if "integer" in types and re.fullmatch(r"[+-]?[0-9]{1,18}", word):
        return int(word)
    if word.startswith('"') or not (types or isinstance(current, str)):
        with suppress(AgentxError, ValueError):
            value = parse_json(word, "The value")
            json.dumps(value, allow_nan=False)
            return value
    return text


def _doubts(document: dict[str, Any], path: list[Step], value: Any) -> list[str]:
    key = mask(key_text(path))
    if meant := likely_meant(path):
        raise UsageError(f"{key} is not a setting.", f"Did you mean {meant}?")
    doubts = [] if shapes_at(path) else [f"{key} is not a setting of this wiki. It was kept for AgentX."]
    agents = document.get("agents")
    if path[0] == "agents" and len(path) > 2 and isinstance(agents, dict) and path[1] not in agents:
        doubts.append(f'There was no agent "{path[1]}", so it was added.')
    is_plain_text = isinstance(value, str) and value != "" and not REFERENCE.search(value)
    if key.endswith("Env") and is_plain_text and not is_variable_name(value):
        raise UsageError(f"{key} takes the name of a variable, not its value.", "Put the value in .env.")
    if (is_plain_text and names_a_secret(path)) or contains_secret(json.dumps(value)):
        doubts.append(f"{key} holds a secret. It is safer in .env, with '${{NAME}}' in its place.")
    return doubts


def _at_existing_parent(document: Any, path: list[Step], value: Any) -> tuple[list[Step], Any]:
    """The same change, as a value whose parent is in the file already."""
    while True:
        *above, step = path
        parent, is_index = value_at(document, above), isinstance(step, int)
        if (types := types_at(above)) and ("array" if is_index else "object") not in types:
            raise _no_such_part(above, is_index)
        size = len(parent) if isinstance(parent, list) else 0
        if isinstance(step, int) and step > size:
            raise UsageError(f"{key_text(above)} has no entry [{step}].", f"The next free index is {size}.")
        if isinstance(parent, list if is_index else dict):
            return path, value
        if isinstance(parent, str) and above[-2:-1] == ["repos"]:
            return above, {"repo": parent, step: value}
        if parent is not MISSING and parent is not None:
            raise _no_such_part(above, is_index)
        path, value = above, [value] if is_index else {step: value}


def _no_such_part(path: list[Step], is_index: bool) -> UsageError:
    key = key_text(path) or "The file"
    return UsageError(
        f"{key} is not {'a list' if is_index else 'an object'}.", "See its form with `agentx config get`."
    )


def _compared(
    before: dict[str, Any], after: dict[str, Any], path: list[Step], env: Variables, is_set: bool
) -> list[str]:
    """Refuse a change that brings a problem. What was wrong elsewhere already comes back as warnings."""
    (old_errors, old_misses), (errors, misses) = _problems(before, env), _problems(after, env)
    # Removing a list's entry renumbers the problems of those after it.
    known = {re.sub(r"\[\d+\]", "", problem) for problem in (*old_errors, *old_misses)}
    new = [problem for problem in (*errors, *misses) if re.sub(r"\[\d+\]", "", problem) not in known]
    own = tuple(key_text(path) + mark for mark in ":.[") if is_set else ()
    if refused := [error for error in errors if error in new or error.startswith(own)]:
        raise ConfigError(f"{'; '.join(refused[:5])}.", "Nothing was changed.")
    if new and not old_errors:
        raise UsageError(new[0].replace(" and is ignored", ""), "Nothing was changed.")
    return [*(f"Still to correct: {error}." for error in errors), *misses]


def _problems(document: dict[str, Any], env: Variables) -> tuple[list[str], list[str]]:
    try:
        return [], list(near_misses(Config.model_validate(expand(document, env))))
    except ValidationError as error:
        return list_errors(error, document), []
