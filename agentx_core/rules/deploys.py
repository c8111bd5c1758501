"""Where a clause says that a change is deployed, and where it says that it is not."""

import re
from functools import lru_cache

from agentx_core.rules.assertions import LATER, UNREAL, UNTIL, about_something_else
from agentx_core.rules.presence import presence
from agentx_core.rules.vocabulary import (
    ADVERBS,
    ANYWHERE,
    DATE,
    EVERYWHERE,
    IS,
    NOT,
    NOT_YET,
    PRODUCTION,
    SHIPPED,
    TO_COME,
    environment_key,
)

_Patterns = list[tuple[bool, re.Pattern[str]]]


def asserted_deploys(before: str, after: str, environment: str) -> dict[str, bool]:
    """Environment to whether it holds the change, from the words around the change's name."""
    if UNREAL.search(before):
        return {}
    if re.match(rf"\)? ?(?:was|were) (?!{ADVERBS}(?:\w+ly )?(?:merged|{SHIPPED}))", after):
        return {}
    after = re.sub(r"(?<=not), [^,]*,", "", after)
    said: dict[str, bool] = {}
    plain, awaited = _patterns(environment)
    for holds, pattern in awaited if UNTIL.search(before) else plain:
        for match in pattern.finditer(after):
            lead = after[: match.start()]
            if (
                about_something_else(lead)
                or UNREAL.search(lead)
                or (holds and LATER.search(after, match.end()))
            ):
                continue
            unnamed = ANYWHERE if holds or "anywhere" in match[0] else PRODUCTION
            if holds and re.match(r" (?:everywhere|(?:to|in) (?:all|every) env)", after[match.end() :]):
                unnamed = EVERYWHERE
            if holds and re.search(r"\b(?:before|until|once|when)(?: \w+)? ?$", lead):
                continue
            for name in re.findall(environment, match[0]) or [unnamed]:
                said.setdefault(environment_key(name), holds)
    if not UNTIL.search(before):
        said = said | presence(before, after, environment) | said
    if any(said.values()) and re.search(
        rf"\bonly (?:\w+ ){{0,2}}(?:in|on|to) {environment}|{environment} only", after
    ):
        said.setdefault(PRODUCTION, False)
    if said.get(ANYWHERE) and sum(said.values()) > 1:
        del said[ANYWHERE]
    return said


@lru_cache(maxsize=16)
def _patterns(environment: str) -> tuple[_Patterns, _Patterns]:
    """Those for a plain clause, and those for one that opens with "until" or "once"."""
    another = rf"(?:,|,? (?:and|n?or)) (?:(?:in|on|to) )?{environment}(?! (?:is|does|has|runs|still|lacks)|:)"
    places = rf"(?:the |both |either )?{environment}(?:{another})*"
    there = (
        rf"(?:(?:{SHIPPED}|gone(?: live| out)?|made it|active|enabled|enforced) (?:only )?(?:to|in|on|into)"
        rf"|in|on|to|reached|hit) {places}"
    )
    somewhere = (
        r"(?:deployed|rolled out|gone live|live)\b(?! (?:to|in|on|by|with|until|only|auto\w+)\b)"
        r"(?: anywhere)?"
    )
    fragment = r"(?:^|[,(|:;–—-] ?|\b(?:but|and|still|though) )"
    going = (
        r"(?:(?:deployed|shipped|released|rolled out|promoted|go|go out|ship|roll out|go live) (?:to|in)"
        r"|reach)"
    )
    plain = [
        (False, rf"(?:{NOT_YET}|{fragment}not (?:yet )?)(?:{there}|{somewhere})"),
        (False, rf"(?:{TO_COME}|^to (?:be )?)(?:{going} {places}|deployed\b(?! (?:to|by|with)))"),
        (
            False,
            r"\b(?:awaiting|awaits|pending|waiting (?:for|on)) (?:an? |the |its )?(?:next )?"
            rf"(?:{environment} )?(?:deploy(?:ment)?|rollout|promotion)\b(?: to {places})?",
        ),
        (
            False,
            rf"{places} (?:still )?(?:does{NOT} (?:yet )?(?:have|run|include|contain|hold)"
            rf"|has{NOT} got|lacks|is "
            r"(?:still )?missing)",
        ),
        (
            False,
            r"\b(?:goes|go|will go|is going) out with\b|\b(?:ships|goes out) (?:with|in) the next\b",
        ),
        (False, rf"{environment} (?:rollout|deploy(?:ment)?) (?:is )?(?:still )?(?:pending|outstanding)"),
        (True, r"\b(?:shipped|deployed|rolled out)(?= (?:everywhere|(?:to|in) (?:all|every) env))"),
        (False, rf"{environment}: (?:still )?(?:not (?:yet )?(?:deployed|live)|not yet|pending)"),
        (
            True,
            rf"(?:{IS}|\b(?:and|but|has|have) {ADVERBS}|{fragment}{ADVERBS}(?=(?:only )?{SHIPPED}"
            r"|only [io]n))"
            rf"(?:only )?(?:{there}|{somewhere})",
        ),
        (
            True,
            rf"\b(?:only runs|runs|(?:was|were) {ADVERBS}{SHIPPED}) (?:only )?(?:in|on|to) {places}"
            rf"(?! (?:on|in) {DATE})",
        ),
        (
            True,
            rf"{environment}(?: {ADVERBS}(?:has|runs|includes|contains|holds) (?:it|this)\b|: "
            r"(?:deployed|live))",
        ),
    ]
    awaited = [
        (
            False,
            rf"^(?:(?:is|are|has been|gets) (?:{there}|{somewhere})|(?:reaches|hits|goes to|ships to"
            rf"|goes live (?:in|on)) {places}|goes (?:live|out)\b)",
        )
    ]
    return (
        [(holds, re.compile(pattern)) for holds, pattern in plain],
        [(holds, re.compile(pattern)) for holds, pattern in awaited],
    )
