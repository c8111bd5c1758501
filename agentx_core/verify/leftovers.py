"""The rest of an edited sentence: words that held only while the old state did."""

import re
from typing import Literal

from agentx_core.rules.references import find_references
from agentx_core.rules.vocabulary import MONTH
from agentx_core.secrets import MASK

Change = Literal["finished", "undone", "version"]
"""What the page waited for has come; what it called done is not; or another version is the one."""

_OPENS, _CLOSES = "\ufdd0", "\ufdd1"
_WRITTEN = re.compile(f"{_OPENS}[^{_CLOSES}]*{_CLOSES}")
_NOT_PROSE = re.compile(r"`[^`]*`|https?://[^\s)>]+|\"[^\"]*\"|“[^”]*”|<!--.*?-->")
_WHEN = (
    rf"\b(?!may\b){MONTH}\b|\b\w+day\b|\d{{4}}-\d\d-\d\d"
    r"|\b(?:last|this|next) (?:week|month|sprint|quarter|year)"
)
_CONDITION = (
    r"\b(?:as long as|until|while|because|given that|as of|since (?:it|this)|if|where)\b"
    r"|(?:^\W*|, )(?:since|as)\b|^\W*\d{4}-\d\d\b|\b(?:both|all|they) \x00"
)
_COMPARISON = r"\b(?:like|behind|ahead|same as|lagging|back|upgraded)\b"
_CLAIM = r"\b(?:is|are|not|can|will|have|has|hold off|keep|avoid|wait|good news)\b|['’](?:t|re)\b"
# What a colon or a bracket follows is a label, unless it is a claim, for which the rest gives the reason.
_RESTS_ON_IT = re.compile(rf"(?:{_CLAIM})[^:(]*(?::\s|\([#!]\d+ \x00)", re.I)
# Before the edit stands the subject, which may be worded in any way, so only clear signs count there.
_BEFORE: dict[Change, re.Pattern[str]] = {
    "finished": re.compile(
        rf"{_CONDITION}|\b(?:still|yet|for now|at the moment|for the time being|to ?do|unfortunately|sadly"
        r"|workaround|known (?:problem|issue|bug)|neither|left|are open|is open|an open|on hold"
        r"|standing between|only remaining|please|on its way)\b|[🚧❌⏳]"
        r"|\b(?:blocked|waiting) (?:by|on|for)\b",
        re.I,
    ),
    "undone": re.compile(
        rf"{_CONDITION}|\b(?:no longer|any ?more|good news|(?:was|were|been|is|are) (?:fixed|resolved|done)"
        r"|neither|nor|now that|since|(?:was|were) (?:added|introduced))\b|[✅✓✔]",
        re.I,
    ),
    "version": re.compile(
        rf"\b(?:after|because|since|pinned|we (?:cut|shipped))\b.*\b(?:pinned|rollback)|{_WHEN}|{_COMPARISON}"
        r"|\b(?:because|now that|covers?|describes?|written for|tested)\b|, (?:since|as)\b",
        re.I,
    ),
}
_AFTER: dict[Change, re.Pattern[str]] = {
    "finished": re.compile(
        r"\b(?:still|yet|for now|at the moment|for the time being|meanwhile|meantime|until|eta|to ?do"
        r"|will|should|soon|next|pending|a?wait\w*|block\w+|needs?|assigned|working on|looking into"
        r"|investigat\w+|progress"
        r"|wip|draft|review\w*|approv\w+|backlog|planned|expect\w*|not|no|cannot|open|unresolved|ongoing"
        r"|requested|to resolve|affects|prevents|stops|breaks|causes|only|welcome|if you want"
        r"|being \w+ed|up for grabs|unassigned|love an?)\b|n['’]t\b|[🚧❌⏳👍]",
        re.I,
    ),
    "undone": re.compile(
        rf"\b(?:no longer|any ?more|no need|nothing|fixed|resolved|done|closed|merged|since|now|where)\b"
        rf"|{_WHEN}|[✅✓✔]|(?:(?<=\x00 and )|(?<=\x00, and )|(?<=\x00; ))(?!would\b)[a-z]",
        re.I,
    ),
    "version": re.compile(
        rf"{_WHEN}|{_COMPARISON}|\b(?:(?:which|it)(?! is (?:the|our) )|with|adds?|brings?|released|published"
        r"|for the|can|no longer|added|new|there)\b",
        re.I,
    ),
}
_CONSEQUENCE = re.compile(
    r"(?:,? (?:so|because|which means|which is why|meaning|and (?:\w+ )?therefore)"
    r"|, (?:as|since|therefore))\b",
    re.I,
)
# "So check out that tag" holds for any version.
_OF_ANY_VERSION = re.compile(
    r",? so (?:(?:\w+ ){1,3}that (?:tag|version|release|one|in mind)|that is the|use it)\b"
)
_BUT = re.compile(r"(?<= )but(?= [^,;]*$)")
_JOINT = re.compile(r",? (?:and|but)\b|[,;:](?= )| [–—-](?= )| (?=\()", re.I)
_OWN_SUBJECT = re.compile(r" (?:the|an?|our|its|their|all|we|they|you|there|users|customers|[A-Z]\w*)\b")
_DENIAL = re.compile(r"not?|cannot|n['’]t", re.I)
_POINTS_BACK = re.compile(r"\b(?:it|this|that|them)\b", re.I)
_STOP = re.compile(r"[.!]?[*_]*\s*(?:<!--.*-->\s*)?$")


def mark(words: str) -> str:
    return f"{_OPENS}{unmarked(words)}{_CLOSES}"


def is_a_claim(words: str) -> bool:
    """As against a label, such as "Heads up"."""
    return re.search(_CLAIM, words, re.I) is not None


def is_whole(words: str) -> bool:
    """With no half of some markup, across which nothing can be cut or struck."""
    paired = all(words.count(sign) % 2 == 0 for sign in ("`", "**", '"'))
    return paired and all(words.count(left) == words.count(right) for left, right in ("()", "[]"))


def unmarked(text: str) -> str:
    return text.replace(_OPENS, "").replace(_CLOSES, "")


def without_leftovers(text: str, change: Change, *, is_row: bool, others_wait: bool) -> str | None:
    """The sentence without a closing clause that rested on the old state. None if more than that is left.

    `others_wait` says that the sentence truly calls something else unfinished, which explains such words.
    """
    if _OPENS not in text:
        return None
    if is_row:
        cells = [
            without_leftovers(cell, change, is_row=False, others_wait=others_wait) if _OPENS in cell else cell
            for cell in re.split(r"(?<!\\)\|", text)
        ]
        return None if None in cells else "|".join(cell or "" for cell in cells)
    own = _NOT_PROSE.sub(_blank, _WRITTEN.sub(_blank, text))
    edited = text.rindex(_CLOSES) + 1
    if text.startswith(f"{_OPENS}["):
        # What follows a task's box says what was to be done, in any words.
        return unmarked(text)
    if change == "version" and mark("") in text:
        return unmarked(text)  # Only "the latest" went, and the rest is still about its own version.
    if not others_wait and (_BEFORE[change].search(own, 0, edited) or _RESTS_ON_IT.search(own, 0, edited)):
        return None
    if change == "version" and _OF_ANY_VERSION.match(own, edited):
        return unmarked(text)
    if change == "finished" and not others_wait and (but := _BUT.search(own, 0, edited)):
        text = f"{text[: but.start()]}and{text[but.end() :]}"
    cut = consequence.start() if (consequence := _CONSEQUENCE.search(own, edited)) else len(text)
    for leftover in () if others_wait else _AFTER[change].finditer(own, edited, cut):
        if own.startswith(")", edited) and leftover[0] in ("should", "will"):
            continue  # After "The fix (#7, merged)", these say what it does.
        joints = list(_JOINT.finditer(own, edited, leftover.start() + 1))
        # A clause with a subject of its own may be about anything, so it is never cut.
        stands_alone = joints and _OWN_SUBJECT.match(own, joints[-1].end())
        if stands_alone and _DENIAL.fullmatch(leftover[0]) and not _POINTS_BACK.search(own, edited):
            continue
        if not joints or stands_alone or (joints[-1][0] == " " and not own.rstrip(". ").endswith(")")):
            return None
        cut = joints[-1].start()
        break
    if cut == len(text):
        return unmarked(text)
    stop = _STOP.search(text, cut)
    end = stop.start() if stop else len(text)
    if (closing := text.find(")", cut)) >= 0 and text.count("(", 0, cut) > text.count(")", 0, cut):
        end = closing
    return unmarked(text[:cut] + text[end:]) if _can_go(text[cut:end]) else None


def _can_go(clause: str) -> bool:
    """Not with a reference, a link or a secret in it, nor with half of some markup."""
    is_plain = not (
        find_references(clause) or MASK in clause or re.search(r"https?://|<\W?\w|\]\(|\[\[|\ufffd", clause)
    )
    return is_plain and is_whole(clause) and clause.count("~~") % 2 == 0


def _blank(match: re.Match[str]) -> str:
    return "\0" * len(match[0])
