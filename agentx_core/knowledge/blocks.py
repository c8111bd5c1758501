"""A file of facts cut into its rows, so that one row can be read or changed without the others."""

import json
import re
from typing import Any, NamedTuple

from agentx_core.errors import AgentxError
from agentx_core.secrets import mask
from agentx_core.text import one_line
from agentx_core.tomlfile import TooDeep, parse_toml

_HEADER = r"""^[ \t]*\[\[[ \t]*(?:fact|"fact"|'fact')[ \t]*\]\]"""
_HEADERS = re.compile(f"(?P<header>{_HEADER})", re.M)
_STRINGS = (
    r'"""(?:[^"\\]|\\[\s\S]|"(?!""))*+"{3,5}',
    r"'''(?:[^']|'(?!''))*+'{3,5}",
    r'"(?:[^"\\\n]|\\.)*+"',
    r"'[^'\n]*+'",
    r"#[^\n]*",
)
_HEADERS_AMONG_STRINGS = re.compile("|".join((_HEADERS.pattern, *_STRINGS)), re.M)
_PLAIN_TEXT = r'"[^"\\\x00-\x1f\x7f]*"'
_PLAIN_VALUE = rf"{_PLAIN_TEXT}|[1-9][0-9]{{0,8}}|\[{_PLAIN_TEXT}(?:, {_PLAIN_TEXT})*\]"
_PLAIN_ROW = re.compile(rf"\[\[fact\]\]\r?\n(?:[a-z_]+ = (?:{_PLAIN_VALUE})\r?\n)+(?:\r?\n)*")
_KEY = re.compile(r"\n([a-z_]+) = ([^\r\n]*)")
_PLACE = re.compile(r" \(at (?:line (\d+), column \d+|end of document)\)")


class BadFile(AgentxError):
    def __init__(self, name: str, line: int, problem: str) -> None:
        super().__init__(
            f"{name}, line {line}: {one_line(mask(problem), 200)}.", "Correct it; the file was left as it is."
        )


class Block(NamedTuple):
    comment: str
    """The comment lines right above the row, which stay with it."""
    text: str
    line: int

    @property
    def last_line(self) -> int:
        return self.line + self.text.rstrip().count("\n")


def split(text: str) -> list[Block]:
    """What stands before the first row, and then each row. Joined, they are the text."""
    headers = _HEADERS_AMONG_STRINGS if '"""' in text or "'''" in text else _HEADERS
    starts = [match.start() for match in headers.finditer(text) if match["header"]]
    blocks, comment, line = [], "", 1
    for start, end in zip([0, *starts], [*starts, len(text)], strict=True):
        piece = text[start:end]
        # A comment that opens the file is about the file.
        cut = _comment_start(piece) if "#" in piece and end < len(text) else len(piece)
        cut = cut or len(piece)
        blocks.append(Block(comment, piece[:cut], line))
        comment, line = piece[cut:], line + piece.count("\n")
    return blocks


def load(text: str, name: str, line: int = 1) -> dict[str, Any]:
    """TOML that starts on `line` of the file `name`."""
    if _PLAIN_ROW.fullmatch(text):
        # The values of a row as we write it are also JSON, which is read several times faster.
        keys, values = zip(*_KEY.findall(text), strict=True)
        row = dict(zip(keys, json.loads(f"[{','.join(values)}]"), strict=True))
        if len(row) == len(keys):
            return {"fact": [row]}
    try:
        return parse_toml(text)
    except TooDeep as error:
        raise BadFile(name, line, str(error)) from None
    except ValueError as error:
        place = _PLACE.search(str(error))
        within = int(place[1]) - 1 if place and place[1] else text.rstrip().count("\n")
        problem = _PLACE.sub("", str(error))
        raise BadFile(name, line + within, f"this is not valid TOML ({problem})") from None


def _comment_start(piece: str) -> int:
    cut = len(piece)
    for line in reversed(piece.split("\n")[:-1]):
        if not line.lstrip().startswith("#") or '"""' in line or "'''" in line:
            break
        cut -= len(line) + 1
    return cut
