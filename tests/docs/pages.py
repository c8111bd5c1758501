"""The manual as data: each page's commands, inline code, other blocks, links and anchors."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).resolve().parents[2]

_SHELLS = ("sh", "bash", "shell", "console")
_HEREDOC = re.compile(r"<<-?\s*['\"]?(\w+)")


@dataclass
class Command:
    line: int
    text: str
    """Empty for a `console` block with no prompt, which shows more of the last command's output."""
    shown: list[str] = field(default_factory=list)

    @property
    def status(self):
        stated = re.search(r"#.*\bexits (\d+)", self.text)
        return int(stated[1]) if stated else 0


class Page:
    def __init__(self, path, root=ROOT):
        self.path, self.name = path, path.relative_to(root).as_posix()

    @cached_property
    def _tokens(self):
        return MarkdownIt("commonmark").enable("table").parse(self.path.read_text())

    def fences(self):
        """The line that each block's text starts on, its language, and the text."""
        return [(t.map[0] + 2, t.info.strip(), t.content) for t in self._tokens if t.type == "fence"]

    def commands(self):
        blocks = (each for each in self.fences() if is_shell(*each[1:]))
        return [command for block in blocks for command in _commands(*block)]

    def spans(self):
        return [(line, token.content) for line, token in self._inline() if token.type == "code_inline"]

    def links(self):
        found = ((line, token.attrs.get("href") or token.attrs.get("src")) for line, token in self._inline())
        return [(line, target) for line, target in found if target]

    def anchors(self):
        """As GitHub makes them."""
        seen, anchors = Counter(), set()
        for opening, title in zip(self._tokens, self._tokens[1:], strict=False):
            if opening.type == "heading_open":
                text = "".join(child.content for child in title.children)
                slug = re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-")
                anchors.add(f"{slug}-{seen[slug]}" if seen[slug] else slug)
                seen[slug] += 1
        return anchors

    def _inline(self):
        line = 0
        for token in self._tokens:
            line = token.map[0] + 1 if token.map else line
            yield from ((line, child) for child in token.children or ())


def all_pages():
    paths = [ROOT / "README.md", ROOT / "examples" / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
    return [Page(path) for path in paths]


def is_shell(language, text):
    """Leaving out the language does not get a command past the tests."""
    return language in _SHELLS or (not language and bool(re.search(r"^(\$ |agentx)", text, re.M)))


def _commands(start, language, text):
    has_prompts = language == "console" or text.startswith("$ ")
    commands, lines = [], enumerate(text.splitlines(), start)
    for number, line in lines:
        if has_prompts and not line.startswith("$ "):
            commands = commands or [Command(number, "")]
            commands[-1].shown.append(line)
        elif line.strip() and not line.lstrip().startswith("#"):
            whole = line.removeprefix("$ ")
            while _goes_on(whole) and (following := next(lines, None)):
                whole += "\n" + following[1]
            commands.append(Command(number, whole))
    return commands


def _goes_on(text):
    if end := _HEREDOC.search(text):
        return text.splitlines()[-1] != end[1]
    unquoted = re.sub(r"""'[^']*'|"(?:\\.|[^"\\])*"|(?<!\S)#.*""", "", text)
    return bool(re.search(r"""['"]|\\$""", unquoted))
