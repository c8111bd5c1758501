"""Small edits to what a sentence says of the state of an issue or a merge request."""

import re
from collections.abc import Iterator

from agentx_core.rules.references import find_references
from agentx_core.rules.statements import Statement
from agentx_core.rules.vocabulary import ADVERBS, CLOSED, DROPPED, MERGED, OPEN
from agentx_core.verify.current_state import is_done, state_words
from agentx_core.verify.edit_patterns import (
    CELL,
    END,
    NOT,
    VERB,
    WORDS,
    affirmed,
    cased_like,
    cells,
    replacing,
    to_be,
)
from agentx_core.verify.leftovers import mark
from agentx_models.reads import TrackerItem

_STATE = (
    rf"(?:{OPEN}|{CLOSED}|{MERGED}|{DROPPED}|unmerged|(?:an? |in )?draft|unaddressed|sitting in review"
    r"|stuck in review|up for grabs|awaiting \w+ review|approved but not (?:yet )?merged"
    r"|waiting (?:for|on) (?:an? )?\w+ approval)"
)
_COMPLEMENT = rf"(?: (?:by|from|with|on|since|for|at|as of|in the|this|next|last) {WORDS}| now| today| yet)?"
_EMOJI = r"[☀-➿⏳⌛\U0001f300-\U0001faff]\ufe0f?"
_REFERENCE = r"(?:(?:issue|PR|MR|pull request|merge request) )?(?:\[[^\]]*\]\([^)]*\)|\S*\d)"
_UNDER_WAY = (
    r"(?:blocked (?:by|on)|(?:waiting|stuck|held up|gated|on hold) (?:for|on|by|behind|pending)|working on"
    r"|looking into|investigating|digging into|being (?:tracked|worked on|reviewed|fixed|investigated)"
    r"|blocking|ongoing|in progress|in the backlog|planned|pending"
    r"|(?:(?:actively )?(?!\w*thing|going)\w+ing|tracked|proposed|under \w+|held back|broken)"
    r"(?=(?: [\w'’-]+){0,4} \(?(?:\[?[#!]\d|http)))\b"
)
# A task is not done just because what held it up is.
_NAMES_A_BLOCKER = re.compile(
    r"\b(?:blocked|stalled|waiting|depends|needs|after|once|until|when)\b[^#!]{0,20}(?:[#!]\d|http)", re.I
)
_OPENS_A_CLAUSE = r"(?:^(?:and |but )?|(?<=: ))(?:(?:issue|PR|MR) )?"
# How a predicate opens that tells how far the work is, and not what it is about.
_PROGRESS = (
    rf"(?:(?:is|remains) {ADVERBS}(?:very much still open|active|un(?:finished|triaged|reviewed)|yet to"
    r"|not going to|being \w+ed|(?:sitting|stuck) in|on the roadmap|next on|failing|assigned to|one approval)"
    r"|has (?:no owner|been dragging|\w+ unresolved threads)|hasn['’]t (?:had|been)|won['’]t be|should go in"
    r"|(?:still )?needs (?:an? |one more |another )(?:\w+ )?(?:approval|review)|was closed as"
    r"|(?:has been |was )?landed|has made it into|is in (?:main|master))"
)
_PAST = {
    "is": "was",
    "are": "were",
    "am": "was",
    "remains": "was",
    "'re": " were",
    "'m": " was",
    "'s": " was",
}


def state_edits(text: str, said: Statement, item: TrackerItem) -> Iterator[str]:
    words, done = state_words(item), is_done(item)
    label = re.sub(r" as (?:a )?(.*)", r" (\1)", words)
    if (done or item.state == "open") and not _NAMES_A_BLOCKER.search(text):
        for boxed in replacing(r"^\[[ x]\]", text, lambda _: mark("[x]" if done else "[ ]")):
            yield from _relabelled(boxed, label, done)
            yield boxed
    if done:
        yield from affirmed(text)
        yield from replacing(
            rf"\b(?P<once>once|when|after|as soon as) (?P<it>{_REFERENCE}) "
            rf"(?:lands|merges|goes in|(?:is|has been|gets) (?:{MERGED}|{CLOSED}))(?P<comma>,)?(?P<then>.*)",
            "" if re.search(r"\bwill be (?:fixed|resolved)", text) else text,
            lambda match: mark(
                f"{cased_like(match['once'], 'now that')} {match['it']} is {words}"
                f"{',' * bool(match['comma'] or not match.start())}{match['then']}"
            ),
        )
    if item.state == "merged":
        yield from replacing(
            rf"{VERB} {ADVERBS}(?:{_STATE}|proposed|coming|happening|sitting unmerged)(?: in| as|,)"
            r" (?=[\[<]?(?:PR|MR|pull|merge|http|[#!]))",
            text,
            lambda match: mark(f"{_PAST[to_be(match['verb']).strip().lower()]} merged in") + " ",
        )
        for bare in replacing(
            r"\b(?P<a>an?) (?:open|unmerged) (?:draft )?(?P<noun>PR|MR|pull request|merge request)\b",
            text,
            lambda match: mark(f"{match['a'][0]}{'n' * (match['noun'] == 'MR')} {match['noun']}"),
        ):
            yield from _labelled(bare, item.number, label)
    elif item.kind == "mr" and item.state == "open":
        yield from replacing(
            rf"{VERB} {ADVERBS}fixed in(?= {_REFERENCE})",
            text,
            lambda match: mark(f"{to_be(match['verb'])} being fixed in"),
        )
    yield from replacing(
        rf"{VERB} {ADVERBS}(?P<em>[*_`]*){ADVERBS}(?:not (?:yet )?)?{_STATE}(?P=em){_COMPLEMENT}{END}",
        text,
        lambda match: mark(f"{to_be(match['verb'])} {match['em']}{words}{match['em']}"),
    )
    yield from replacing(
        r"(?<=[\w)] )(?:(?:still )?(?:needs|awaits|requires) (?:an? |one more |another )?(?:\w+ )?"
        r"(?:review|approval)"
        rf"|(?:is approved and )?(?:will be merged|(?:should|will) (?:merge|land))|has{NOT} been (?:{CLOSED}"
        rf"|{MERGED})|is{NOT} (?:{CLOSED}|{MERGED}|open)|has yet to be \w+)"
        rf"{_COMPLEMENT}{END}",
        text,
        lambda _: mark(f"is {words}"),
    )
    yield from _relabelled(text, label, done)
    if said.sentence.block.kind == "row":
        yield from cells(text, {"no": "yes", "❌": "✅"} if done else {"yes": "no", "✅": label})
    yield from replacing(
        r"(?<=\d) (?:to ?do|wip|open|done)(?= *(?:\||$))", text, lambda _: mark(f" ({label})")
    )
    if item.state == "open" and (struck := re.match(rf"~~([^~]+)~~\W*{CLOSED}\b[^#!]*$", text, re.I)):
        yield from _labelled(struck[1], item.number, words)
    if item.state != "open":
        for past in _in_the_past(text):
            yield from _labelled(past, item.number, f"now {words}")
    is_listed = said.sentence.block.kind in ("item", "row") and not text.startswith(("[ ]", "[x]", "[X]"))
    if is_listed and not re.search(rf"\b{_STATE}\b|{_EMOJI}", text, re.I):
        # The list or the column says how its entries stand, and this one is now an exception.
        yield from _labelled(text, item.number, label)
    yield from replacing(
        rf"(?P<it>{_OPENS_A_CLAUSE}(?:[\w/.-]*[#!]{item.number}\b)) {_PROGRESS}(?: {WORDS})??{END}",
        text,
        lambda match: f"{match['it']} " + mark(f"is {words}"),
    )


def _relabelled(text: str, label: str, done: bool) -> Iterator[str]:
    """A state that stands by itself: in a cell, in brackets or after a colon."""
    yield from replacing(
        rf"{CELL}(?P<sign>{_EMOJI} ?)?(?P<old>{ADVERBS}(?:{_STATE}|needs (?:review|triage)|no fix yet"
        rf"|not (?:yet )?(?:{CLOSED}|{MERGED})(?: yet)?|not yet|pending merge))"
        rf"(?: (?:since|from) [\w -]+?)?(?: ?{_EMOJI})?(?=`?{END})",
        text,
        lambda match: (
            match["gap"] + mark("✅ " * bool(match["sign"] and done) + cased_like(match["old"], label))
        ),
    )


def _in_the_past(text: str) -> Iterator[str]:
    yield from replacing(
        rf"(?P<verb>\b(?:is|are|am|remains)|['’](?:re|m|s)) {ADVERBS}(?P<what>{_UNDER_WAY})",
        text,
        lambda match: mark(
            f"{cased_like(match['verb'], _PAST[match['verb'].lower().replace('’', chr(39))])} {match['what']}"
        ),
    )
    yield from replacing(r"(?<=\()blocked:", text, lambda _: mark("was blocked by"))
    yield from replacing(r"(?<=\d )(block|prevent)s\b", text, lambda match: mark(f"{match[1]}ed"))
    yield from replacing(
        rf"{CELL}(?P<old>{ADVERBS}(?P<what>(?:blocked|stalled|stuck) (?:by|on|behind)|waiting (?:for|on)))",
        text,
        lambda match: match["gap"] + mark(cased_like(match["old"], f"was {match['what'].lower()}")),
    )


def _labelled(text: str, number: int, label: str) -> Iterator[str]:
    """With the state right after the reference: inside its brackets, if it has some."""
    for end in (each.end for each in find_references(text) if each.number == number):
        if text.startswith(" (", end):
            yield text[:end] + mark(f" ({label}; ") + text[end + 2 :]
        else:
            yield text[:end] + mark(f", {label}" if text.startswith(")", end) else f" ({label})") + text[end:]
