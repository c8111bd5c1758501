"""Small edits that may make a stale sentence true. They are guesses: `repairing` has each one checked.

Each works on the sentence on one line, and marks what it wrote for `leftovers`.
"""

import re
from collections.abc import Iterator

from agentx_core.rules.statements import Statement
from agentx_core.rules.vocabulary import ADVERBS, SHIPPED, VERSION, environment_key, environment_pattern
from agentx_core.verify.current_state import versions_now
from agentx_core.verify.edit_patterns import (
    CELL,
    END,
    NOT,
    OBJECT,
    WORDS,
    affirmed,
    cased_like,
    cells,
    replacing,
    to_be,
)
from agentx_core.verify.leftovers import mark
from agentx_core.verify.state_edits import state_edits
from agentx_models.reads import LiveFact

_PLACE = rf"(?:the )?{environment_pattern()}"
_AWAITS_A_DEPLOY = (
    r"(?:(?:waiting|queued) (?:to be deployed|for (?:\w+ ){0,3}deploy\w*)"
    rf"|(?:awaiting|pending) (?:\w+ )?(?:deploy\w*|rollout))(?: to {_PLACE})?"
)


def rewrites(text: str, said: Statement, fact: LiveFact) -> Iterator[str]:
    """The likeliest and smallest first."""
    if said.aspect == "state" and fact.item:
        yield from state_edits(text, said, fact.item)
    elif said.aspect == "deployed":
        yield from (
            _not_deployed(text, said.place) if said.value == "deployed" else _deployed(text, said.place)
        )
    elif said.aspect == "unreleased":
        yield from _released(text)
    elif said.denied:
        yield from affirmed(text)
    else:
        yield from _of_version(text, said, fact)


def _deployed(text: str, place: str | None) -> Iterator[str]:
    there = f"deployed to {place}" if place and "*" not in place else "deployed"
    yield from replacing(r"^\[ \]", text, lambda _: mark("[x]"))
    yield from (re.sub(r" (?:anywhere|(?:to|in|on) any \w+)\b", "", each) for each in affirmed(text))
    yield from replacing(
        rf"(?<=merged)(?:,| and| but) (?:is )?{ADVERBS}(?:undeployed|{_AWAITS_A_DEPLOY}){END}",
        text,
        lambda _: mark(f" and {there}"),
    )
    yield from replacing(
        rf"(?P<place>{_PLACE}) (?:(?:still )?does{NOT} (?:yet )?(?P<verb>have|include)|is {ADVERBS}missing)"
        rf" (?P<what>{OBJECT})(?: yet(?:, though)?)?{END}",
        text,
        lambda match: mark(
            f"{match['place']} {'includes' if match['verb'] == 'include' else 'has'} {match['what']}"
        ),
    )
    yield from replacing(
        rf"\bhas only (?P<verb>reached|hit) (?P<at>{_PLACE})"
        rf"|{CELL}(?P<cell>{_PLACE})[ -]only(?=\.? *(?:\||$))",
        text,
        lambda match: (
            (match["gap"] or "")
            + mark(f"{match['cell'] or 'has ' + match['verb'] + ' ' + match['at']} and {place}")
        ),
    )
    yield from replacing(
        rf"\b(?:only (?P<on>(?:on|in) {_PLACE})|(?P<at>(?:on|in) {_PLACE}) only)(?: for now| so far)?",
        re.sub(r"^(?:For now|So far),? (\w)", lambda match: match[1].upper(), text),
        lambda match: mark(f"{match['on'] or match['at']} and in {place}"),
    )
    yield from replacing(
        rf"(?P<but>,? but )?\b(?:(?:(?:will )?go(?:es)? out|ships|is going out) (?:with|in) {WORDS}"
        rf"|(?P<verb>is|are) {ADVERBS}{_AWAITS_A_DEPLOY}){END}",
        text,
        lambda match: " and " * bool(match["but"]) + mark(f"{match['verb'] or 'is'} {there}"),
    )
    yield from cells(text, {"no": "yes", "not yet": "yes", "❌": "✅", "pending": "deployed"})
    yield from cells(text, {"not yet": "deployed"})


def _not_deployed(text: str, place: str | None) -> Iterator[str]:
    yield from replacing(r"^\[x\]", text, lambda _: mark("[ ]"))
    yield from replacing(
        rf"\b(?P<verb>is|are|has been|have been|was|were) {ADVERBS}(?P<rest>(?:{SHIPPED}|enforced|enabled)"
        rf"(?: (?:in|on|to) {_PLACE}| everywhere)?|(?:in|on) {_PLACE})(?: and (?P<other>{_PLACE}))?"
        rf"(?: (?:since|for) {WORDS})?(?! and {_PLACE}){END}",
        text,
        lambda match: mark(
            f"{to_be(match['verb'])} not {match['rest']}"
            + (f" or {match['other']}" if match["other"] else "")
        ),
    )
    yield from replacing(
        rf"{CELL}(?P<old>(?:{SHIPPED} (?:in|on|to)|(?<!, )(?:in|on)) {_PLACE})(?! and| but){END}",
        text,
        lambda match: match["gap"] + mark(cased_like(match["old"][:2], f"not {match['old'].lower()}")),
    )
    yield from replacing(
        rf"\b(?P<on>on|in|to) (?:both )?(?P<first>{_PLACE}) and (?P<second>{_PLACE})",
        text,
        lambda match: mark(
            " but not ".join(
                f"{match['on']} {name}"
                for name in sorted(match.group("first", "second"), key=lambda name: _names(name, place))
            )
        ),
    )
    yield from replacing(
        rf"(?P<place>{_PLACE}) {ADVERBS}(?P<verb>has|includes)(?= \[?[#!]\d)",
        text,
        lambda match: mark(f"{match['place']} does not {'have' if match['verb'] == 'has' else 'include'}"),
    )
    yield from cells(text, {"yes": "no", "✅": "❌", "✓": "no", "✔": "no", "deployed": "not deployed"})
    yield from cells(text, {"live": "not live"})


def _names(words: str, place: str | None) -> bool:
    return environment_key(words.split()[-1]) == place


def _released(text: str) -> Iterator[str]:
    yield from affirmed(text)
    yield from replacing(r" (?:\(unreleased\)|\[unreleased\]|[–—-] unreleased)", text, lambda _: mark(""))
    yield from replacing(r"\bupcoming (?=\S+ release)", text, lambda _: mark(""))
    yield from replacing(
        rf"(?:(?<=\d )|(?<=\d, which ))(?:is {ADVERBS}(?:unreleased|due|only available|planned"
        rf"|in development)|will (?:ship|be released))(?: {WORDS})?{END}",
        text,
        lambda _: mark("has been released"),
    )
    # The source tells that the version is out, and not what it holds.
    yield from replacing(
        rf"\bwill (?P<rest>(?:ship|land|be (?:released|included)) (?:in|with) {VERSION})",
        text,
        lambda match: mark(f"was to {match['rest']} (now released)"),
    )


def _of_version(text: str, said: Statement, fact: LiveFact) -> Iterator[str]:
    old = rf"(?<![\w.]){re.escape(said.value)}(?!\w|\.\d)"
    # In a list of releases, the entry stays the entry of its own version.
    yield from replacing(
        rf"(?P<it>{old}\S*) \((?:the |our )?(?:latest|current|newest)[ a-z]*\)",
        text,
        lambda match: match["it"] + mark(""),
    )
    bare = rf"(?<![\d.]){re.escape(said.value.removeprefix('v'))}(?!\w|\.\d)"
    for version, on in versions_now(said, fact):
        new = _swapped(text, bare, mark(version.removeprefix("v")))
        new = re.sub(r"\bstill (?=on|at|run|serves|has)", "", new)
        new = re.sub(r"\b(?:remains|stays) (?=on|at|pinned)", "is ", new)
        dates = re.findall(r"\d{4}-\d\d-\d\d", new)
        yield new.replace(dates[0], mark(on)) if on and len(dates) == 1 else new
    yield from replacing(
        rf"(?P<it>\b(?:covers?|describes?|written for|tested \w+) (?:version )?{old})"
        rf", (?:the|our) (?:latest|current|newest|most recent)(?: \w+){{0,2}}(?:,|(?=\.?$))",
        text,
        lambda match: match["it"] + mark(""),
    )


def _swapped(text: str, old: str, new: str) -> str:
    """A version may recur in a link or a command. After a name, the same number is another product's."""
    once = re.sub(old, new, text, count=1, flags=re.I)
    return re.sub(rf"(\b[A-Z]\w+ v?{old})|{old}", lambda match: match[1] or new, once)
