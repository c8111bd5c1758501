"""The lines that MkDocs and Docusaurus read as layout: tabs, callouts and includes."""

import re
from collections.abc import Iterator, Sequence

SIGN = re.compile(r":::|!!!|\?\?\?|=== |--8<--|\{%|</?[A-Z][a-z]")
"""A page without this has no such line."""

_INCLUDE = re.compile(r"""-+8<-+ +"[^"]*"|\{%-? *include[\w-]* +[^\s%]+ *-?%\}|<[A-Z][a-z]\w* */>""")
# A component with attributes may say something in them, so it stays.
_FRAME = re.compile(
    r":{3,}(?: ?(?P<kind>[a-z]+))?|(?:!!!|\?\?\?\+?) +[a-z]+|(?:(?:</?[A-Z][a-z]\w*>|<Tabs\s[^<>]*>)\s*)+"
)
_LABEL = re.compile(
    r"""(?:===\+?|(?:!!!|\?\?\?\+?)\ +[a-z]+)\ +"(?P<quoted>.+)"
      | :{3,}\ ?[a-z]+(?:\[(?P<bracketed>.+)\]|\ +(?P<plain>[^\s{].*))
      | <[A-Z][a-z]\w*\s(?:[^<>]*?\s)?(?:label|title)="(?P<attribute>[^"<>]+)"[^<>]*(?<!/)>""",
    re.VERBOSE,
)
_MAX_CHARS = 300


def label_of(line: str) -> str | None:
    """The title of the tab or callout that this line opens."""
    found = _match(_LABEL, line)
    return found[found.lastgroup or 0] if found else None


def says_nothing(line: str) -> bool:
    return bool(_match(_FRAME, line) or _match(_INCLUDE, line))


def is_script(code: str) -> bool:
    """Whether a code block is MDX's own. One that a reader is to see starts with a fence or an indent."""
    return code.startswith(("import", "export"))


def between_markup(lines: Sequence[str], start: int, end: int) -> Iterator[tuple[int, int]]:
    """The runs of `lines[start:end]` without the lines that say nothing. A title begins a run."""
    for at in range(start, end):
        if (is_empty := says_nothing(lines[at])) or label_of(lines[at]):
            if at > start:
                yield start, at
            start = at + is_empty
    if start < end:
        yield start, end


def as_prose(line: str) -> str:
    """A title as a lead-in: `=== "Linux"` becomes `Linux:`."""
    if not (label := label_of(line)):
        return line
    return label if label.endswith((".", "!", "?", ":")) else f"{label}:"


def as_markdown(line: str) -> str:
    """For a renderer that knows only MkDocs's own `!!!`. An include stays, to show that text is missing."""
    bare, frame, label = line.lstrip(), _match(_FRAME, line), label_of(line)
    if not (frame or label) or bare.startswith("!!!"):
        return line
    if bare.startswith(("===", "???")):
        return re.sub(r"===\+?|\?\?\?\+?", "!!! note" if bare[0] == "=" else "!!!", line, count=1)
    title = label or ((frame and frame["kind"]) or "").capitalize()
    return f"\n**{title}**\n" if title else ""


def _match(pattern: re.Pattern[str], line: str) -> re.Match[str] | None:
    return pattern.fullmatch(line.strip()) if len(line) <= _MAX_CHARS else None
