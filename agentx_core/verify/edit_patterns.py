"""The patterns and the grammar that all small edits share."""

import re
from collections.abc import Callable, Iterator

from agentx_core.rules.vocabulary import CLOSED, MERGED, SHIPPED
from agentx_core.verify.leftovers import mark

NOT = r"(?:n['’]t| not)"
END = r"(?=[*_]*(?:\s*$|\s*(?:[.,:!](?!\w)|[;()\[\]|–—<])| - | (?:and|but|so|because)\b))"
# Words up to the end of a clause, with no reference among them.
WORDS = r"(?:(?!(?:and|but|so|because|yet)\b)[\w'’-]++ ?)+?"
OBJECT = r"(?:(?!(?:and|but|so|because|yet|to date)\b)[#!]?[\w'’-]++(?:\.\d+)*+ ?)+?"
VERB = (
    r"(?<!there)(?<!there )(?P<verb>\b(?:is|are|remains?|stays?|sits?|has been|have been|was|were|got)|['’]s)"
)
CELL = r"(?:^|(?<=[(\[|:,=→–—])|(?<= -)|(?<=:\*\*)|(?<=:__))(?P<gap>\s*[*_`]*)"
_ARRIVED = rf"(?:{CLOSED}|{MERGED}|{SHIPPED}|addressed|reached|hit|made it|gone|in|on|published|tagged|cut)\b"
_PLURAL = ("are", "remain", "stay", "sit", "have", "have been", "were")


def replacing(pattern: str, text: str, write: Callable[[re.Match[str]], str]) -> Iterator[str]:
    """The text with one match replaced, for each match."""
    for match in re.finditer(pattern, text, re.I):
        yield text[: match.start()] + write(match) + text[match.end() :]


def cased_like(model: str, words: str) -> str:
    """In the case that `model` is written in."""
    letters = "".join(filter(str.isalpha, model))
    if letters.isupper() and letters not in ("WIP", "TODO"):
        return words.upper()
    return words[0].upper() + words[1:] if letters[:1].isupper() else words


def to_be(verb: str) -> str:
    return " is" if verb[0] in "'’" else cased_like(verb, "are" if verb.lower() in _PLURAL else "is")


def affirmed(text: str) -> Iterator[str]:
    """ "Has not been merged yet" becomes "has been merged", and a "but" before it "and"."""
    lead = r"(?P<but>,? but (?P<it>it |this )?)?"

    def joined(match: re.Match[str], words: str) -> str:
        return (f" and {match['it'] or ''}" if match["but"] else "") + mark(words)

    rest = rf"(?P<rest>(?:been )?{_ARRIVED}(?: {OBJECT})??)(?: yet| so far| to date)?{END}"
    yield from replacing(
        rf"{lead}(?:\bstill )?\b(?P<verb>is|are|has|have)(?: still)?{NOT} (?:yet )?{rest}",
        text,
        lambda match: joined(match, f"{match['verb']} {match['rest']}"),
    )
    yield from replacing(
        rf"{lead}\b(?P<verb>has|have|is|are) (?:still )?yet to be (?P<rest>\w+)",
        text,
        lambda match: joined(match, f"{'have' if match['verb'] in _PLURAL else 'has'} been {match['rest']}"),
    )
    yield from replacing(
        rf"{lead}\b(?P<no>(?:still )?not) (?:yet )?{rest}",
        text,
        lambda match: joined(match, cased_like(match["no"], match["rest"])),
    )


def cells(text: str, opposite: dict[str, str]) -> Iterator[str]:
    yield from replacing(
        rf"{CELL}(?P<old>{'|'.join(opposite)})(?=[*_`]*\s*(?:$|[|.,;]))",
        text,
        lambda match: match["gap"] + mark(cased_like(match["old"], opposite[match["old"].lower()])),
    )
