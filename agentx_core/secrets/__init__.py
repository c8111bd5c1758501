"""The one secret screen, for whatever is stored, indexed, logged or sent to a model.

Every rule starts from a plain substring search and then looks a bounded way around the hit, so the time is
linear in the text. A rule is compiled when its substring is first seen, which keeps the import short.
"""

from collections.abc import Collection, Iterator
from typing import Any

from agentx_core.errors import AgentxError
from agentx_core.secrets._labels import labelled_values
from agentx_core.secrets._scan import MASK, Span, pattern
from agentx_core.secrets._shapes import command_arguments, private_keys, url_secrets
from agentx_core.secrets._vendors import vendor_tokens

__all__ = [
    "HOLDS_SECRET",
    "MASK",
    "RULES_VERSION",
    "SecretRefused",
    "contains_secret",
    "is_variable_name",
    "mask",
    "mask_json",
    "refuse_secret",
]

RULES_VERSION = 2
"""Raised whenever a rule changes, so that caches of masked text are rebuilt."""
HOLDS_SECRET = "holds what looks like a password, key or token"

_RULES = (vendor_tokens, private_keys, url_secrets, command_arguments, labelled_values)
_LINE = r"[^\n\r\v\f\x1c-\x1e\x85\u2028\u2029]+"
_MAX_PASSES = 4


class SecretRefused(AgentxError):
    pass


def mask(text: str) -> str:
    """The text with `MASK` in place of each secret value. Every line stays on its line."""
    # Masking shortens a line, which can bring another value within reach of its label.
    for _ in range(_MAX_PASSES):
        spans = sorted(_secrets(text))
        if not spans:
            break
        text = _replaced(text, spans)
    return text


def mask_json(value: Any, *, keep: Collection[str] = ()) -> Any:
    """A JSON value with each of its texts masked, but for those under the keys in `keep`."""
    if isinstance(value, dict):
        return {key: item if key in keep else mask_json(item, keep=keep) for key, item in value.items()}
    if isinstance(value, list):
        return [mask_json(item, keep=keep) for item in value]
    return mask(value) if isinstance(value, str) else value


def contains_secret(text: str) -> bool:
    return next(_secrets(text), None) is not None


def is_variable_name(text: str) -> bool:
    """For a setting such as `tokenEnv`, into which people paste the token itself."""
    return text.isidentifier() and not contains_secret(f"token={text}")


def refuse_secret(text: str, what: str) -> None:
    """Raise if the text holds a secret. `what` names the text, such as "the fact"."""
    if contains_secret(text):
        what = mask(what)
        raise SecretRefused(
            f"{what[:1].upper()}{what[1:]} {HOLDS_SECRET}.",
            "Leave the value out, and say where it is kept instead.",
        )


def _secrets(text: str) -> Iterator[Span]:
    # İ is the only letter that grows when lowered. Without it, both texts share their offsets.
    lower = text.replace("İ", "i").lower()
    for rule in _RULES:
        yield from rule(text, lower)


def _replaced(text: str, spans: list[Span]) -> str:
    parts: list[str] = []
    done = 0
    for start, end in spans:
        if start > done or not parts:
            parts += [text[done:start], pattern(_LINE).sub(MASK, text[start:end])]
        elif end > done:
            parts.append(pattern(_LINE).sub("", text[done:end]))
        done = max(done, end)
    return "".join(parts) + text[done:]
