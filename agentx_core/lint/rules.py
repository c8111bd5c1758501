"""What lint looks for, and how much each thing matters."""

from typing import NamedTuple

from agentx_core.errors import UsageError
from agentx_core.text import one_line
from agentx_models.verify import Level

RULES: dict[str, tuple[Level, str]] = {
    "unreadable": ("error", "A file cannot be read."),
    "front-matter": ("error", "A header does not parse, or holds a value that cannot be used."),
    "secret": ("error", "A line holds what looks like a password, key or token."),
    "okf": ("error", "The folder does not conform to the Open Knowledge Format."),
    "okf-optional": ("warning", "An optional Open Knowledge Format key has the wrong shape."),
    "document-secret": ("warning", "A line of a text file that is not Markdown looks like a secret."),
    "broken-link": ("warning", "A link leads to no page, file or heading."),
    "duplicate-title": ("warning", "Two pages have the same title."),
    "stale-after": ("warning", "A page is past its stale_after date."),
    "disagreement": ("warning", "Two values of a checked fact wait for a person's answer."),
    "contradiction": ("warning", "Two related pages contradict each other."),
    "skipped-document": ("note", "A document that is not Markdown cannot be read."),
    "orphan": ("note", "No other page links to a page."),
    "stub": ("note", "A page has next to no text."),
}


class Fault(NamedTuple):
    location: str
    """The file, on disk."""
    line: int
    rule: str
    message: str

    @property
    def level(self) -> Level:
        return RULES[self.rule][0]


def rules_named(arguments: list[str]) -> set[str]:
    """The rules in some arguments, each of which may hold several between commas."""
    names = {name.strip() for each in arguments for name in each.split(",")} - {""}
    if unknown := sorted(names - RULES.keys()):
        raise UsageError(
            f'There is no rule "{one_line(unknown[0], 40)}".', f"The rules are: {', '.join(RULES)}."
        )
    return names
