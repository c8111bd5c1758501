"""The kind of an error: its words, without the values that differ from one time to the next."""

import re
import unicodedata
from functools import lru_cache

from agentx_core.lessons.messages import exit_code, telling_line

_WORDS = 8
_CAUSE_WORDS = 4
_MAX_CHARS = 160

UNSPACED = "\u0e01-\u0eff\u3041-\u30ff\u3400-\u9fff\uac00-\ud7a3"
_BORDER = re.compile(f"(?<=[{UNSPACED}])(?=[A-Za-z0-9])|(?<=[A-Za-z0-9])(?=[{UNSPACED}])")
_URL = re.compile(r"\b[a-z][a-z0-9+]{1,20}://[^\s'\"<>]*[^\s'\"<>:,.)]")
_QUOTED = re.compile(
    r"""(?<![A-Za-z])(?:"[^"]*"|'[^']*'(?![a-z])|`[^`']*[`'])|“[^”]*”|„[^“”]*[“”]|‘[^’]*’|«[^»]*»|「[^」]*」"""
)
_ADDRESS = re.compile(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)*|\S+ -> \S+")
_PATH = re.compile(
    rf"(?:\b[A-Za-z]:)?[^\s:,;()\[\]<>=/\\{UNSPACED}]*[/\\][^\s:,;()\[\]<>]+"
    rf"|(?<![\w.])(?:[\w-]+\.)+[a-z][a-z0-9]{{0,7}}(?![A-Za-z])"
)
# A name in no quotes, known by the words around it.
_BARE_NAME = re.compile(
    r"(?i)(\b(?:user|customer|account|branch|table|column|database|bucket|queue|topic|package|project|repository"
    r"|namespace|channel|container|service|role) )(?!(?:is|was|name|id|file|key)\b)[\w-]+"
    r"(?= (?:is |was )?(?:not found|does not exist|already exists))"
    r"|((?<!command )(?:not found|does not exist|already exists|(?:unknown|no such) \w+): )[\w-]+$"
)
_EXCEPTION = re.compile(r"\b(?:[a-z_]\w*\.)+(?=[A-Z]\w+(?::|$))")
_NUMBERED = re.compile(r"(?<![\w§])(?:\w+[-.:])*?\w*\d\w*(?:[-.:,]\w*\d\w*|-\w+)*")
# A number that names the kind of error, and is no value: an HTTP status, or a compiler's or server's code.
_CODE = re.compile(
    r"(?i:(?:^|\bhttp(?:/[\d.]+|error)?|\bstatus(?:[ _]?code)?|\bcode|error|\breturned|\bresponded with|\bgot"
    r"|\breceived|\bresponse|\bошибка|\bкод|错误|エラー|状态码)[ :=(\[']{0,3})"
    r"([45]\d\d|[A-Z]{1,4}-?\d{3,5})(?![\w/]|[.,]\d| ?(?:m?s|rows|items|bytes)\b)"
)
_REASONS = {
    "400": "bad request",
    "401": "unauthorized",
    "403": "forbidden",
    "404": "not found",
    "409": "conflict",
    "429": "too many requests",
    "500": "internal server error",
    "502": "bad gateway",
    "503": "service unavailable",
    "504": "gateway timeout",
}
# `\w` leaves out the vowel signs of Indic scripts and Thai, which would cut their words apart.
_TOKEN = re.compile(r"<(?:url|v|path|n)>|[\w\u0900-\u0963\u0970-\u0eff]+")


@lru_cache(maxsize=4096)
def error_class(message: str) -> str:
    """For a plain one-line message this is AgentX's class. It is empty when the message is."""
    line = telling_line(message)
    if not line:
        code = exit_code(message)
        return "" if code is None else f"exit code {code}"
    line = _BORDER.sub(" ", _EXCEPTION.sub("", unicodedata.normalize("NFKC", line)))
    words = _opening_and_cause(line)
    if sum(word[0] != "<" and word != "error" for word in words) == 0:
        words = _opening_and_cause(re.sub("[\"'`“”«»「」]", " ", line))
    kind = " ".join(words)
    if (coded := _CODE.search(_URL.sub("", line))) and _REASONS.get(coded[1], "\0") not in kind:
        kind = f"{kind} {coded[1].lower().replace('-', '')}"
    return kind[-_MAX_CHARS:] if coded else kind[:_MAX_CHARS]


def agentx_class(message: str) -> str:
    """The class as AgentX makes it, by which its stamps and its lessons know a failure."""
    text = re.sub(r"https?://\S+", " <url> ", message[:1000].lower())
    text = re.sub(r"\"[^\"]*\"|'[^']*'|`[^`]*`", " <v> ", text)
    text = re.sub(r"[\w.~-]*(?:/[\w.-]+)+/?", " <path> ", text)
    return " ".join(_TOKEN.findall(re.sub(r"\b\w*\d\w*", " <n> ", text))[:_WORDS])


def _opening_and_cause(line: str) -> list[str]:
    """The first words. A chain such as `a failed: b failed: cause` ends on its cause, so that is added."""
    for pattern, name in ((_URL, "url"), (_QUOTED, "v"), (_ADDRESS, "v"), (_PATH, "path"), (_NUMBERED, "n")):
        line = pattern.sub(f" <{name}> ", line)
    line = _BARE_NAME.sub(r"\1\2<v>", line)
    words: list[str] = []
    cause = 0
    for clause in line.lower().split(": "):
        tokens = _TOKEN.findall(clause)
        if sum(token[0] != "<" for token in tokens) >= 2:
            cause = len(words)
        for token in tokens:
            # A list of values is one value, however long it is.
            if token[0] != "<" or words[-1:] != [token]:
                words.append(token)
    if cause <= _WORDS - 3:
        return words[:_WORDS]
    return words[:_WORDS] + words[max(cause, _WORDS) : cause + _CAUSE_WORDS]
