"""Parsing TOML that a person typed, within the depth that JSON may have."""

import re
import tomllib
from collections.abc import Callable
from typing import Any

from agentx_core.jsonfile import MAX_DEPTH, is_too_deep

_KEY_PART = r"""[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+"""
# The parser takes quadratic time and memory over one long dotted key.
_LONG_KEY = re.compile(rf"(?m)(?:^|[\[{{,])(?:{_KEY_PART}\.){{{MAX_DEPTH * 3}}}")


class TooDeep(ValueError):
    def __init__(self) -> None:
        super().__init__(f"it is nested more than {MAX_DEPTH} levels deep")


def parse_toml(text: str, parse_float: Callable[[str], Any] = float) -> dict[str, Any]:
    """The document, or a `ValueError`."""
    if text.count(".") > MAX_DEPTH and _LONG_KEY.search(text):
        raise TooDeep
    try:
        document = tomllib.loads(text, parse_float=parse_float)
    except RecursionError:
        raise TooDeep from None
    if is_too_deep(document):
        raise TooDeep
    return document
