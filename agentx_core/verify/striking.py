"""The last resort of a repair: striking stale words through, and as few others as can be."""

import re
from collections.abc import Iterator, Set

from agentx_core.rules.references import find_references
from agentx_core.rules.sentences import Sentence
from agentx_core.verify.leftovers import is_a_claim, is_whole

_TAGS = re.compile(r"(?:</?\w[^<>]*>\s*)+")
_CALLOUT = re.compile(r"[ \t>]*(?:!!!|\?\?\?|:::|\[!\w+\])")
_OPENER = re.compile(r"(?:[^\n]*\n[ \t>]*(?=\S))?")
_STAYS = re.compile(r"(?:\[[ xX]\] |(?:and|but) )?")
# A label with nothing but a reference after it is itself what the sentence says.
_BARE = re.compile(r"\S+(?: \([^()]*\))?\.?")
_LABEL = re.compile(r"(?:\*\*[^*]{1,40}:\*\*|_[^_]{1,40}:_|[^:#!~\[(\"“]{1,40}:)\s[\s>]*")
_CELL = re.compile(r"(?:\\\||[^|\s])(?:(?:\\\||[^|])*(?:\\\||[^|\s]))?")
_JOINT = re.compile(r"(?:;|,\s[\s>]*(?:and|but|while|whereas))\s[\s>]*")


def strikable(
    text: str, sentence: Sentence, first_line: str, numbers: Set[int | None]
) -> Iterator[tuple[int, int]]:
    """The spans worth trying, the narrowest first. `numbers` are those of the stale references.

    What opens a callout, a task or a labelled field stays, as does a clause about another reference.
    """
    if sentence.block.kind == "row":
        yield from (cell.span() for cell in reversed(list(_CELL.finditer(text))))
        return
    start = tags.end() if sentence.block.kind == "html" and (tags := _TAGS.match(text)) else 0
    if _CALLOUT.match(first_line) and (opener := _OPENER.match(text)):
        start = opener.end()
    own = lead.end() if (lead := _STAYS.match(text, start)) else start
    label = _LABEL.match(text, own)
    if label and is_whole(label[0]) and not (is_a_claim(label[0]) or _BARE.fullmatch(text, label.end())):
        own = label.end()
    spans = (_without_others(text, own, numbers), (own, len(text)), (start, len(text)))
    yield from dict.fromkeys(spans)


def struck(sentence: Sentence, start: int, end: int, now: str) -> str:
    """Markdown does not strike within HTML. Strokes cannot be nested, and a lone tilde could end one."""
    text = sentence.text
    if sentence.block.kind == "html":
        old = f"<!-- {re.sub('-{2,}', '-', text[start:end])} -->"
    else:
        old = f"~~{text[start:end].replace('~~', '').replace('~', '&#126;')}~~"
    goes_on = _JOINT.match(text, end)
    return f"{text[:start]}{old} {now.removesuffix('.') if goes_on else now}{text[end:]}"


def _without_others(text: str, start: int, numbers: Set[int | None]) -> tuple[int, int]:
    def is_of_others(words: str) -> bool:
        named = {each.number for each in find_references(words)}
        return bool(named) and named.isdisjoint(numbers) and is_whole(words)

    joints = list(_JOINT.finditer(text, start))
    first = next((each.end() for each in reversed(joints) if is_of_others(text[start : each.start()])), start)
    last = (each.start() for each in joints if each.start() > first and is_of_others(text[each.end() :]))
    return first, next(last, len(text))
