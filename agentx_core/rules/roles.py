"""A name's part in its clause. What is said of a subject can be read more freely than nearby words."""

import re

from agentx_core.rules.vocabulary import CHANGE

NOUN = rf"(?:{CHANGE}|issue|bug|ticket|problem|defect|regression|blocker|request|draft|follow-?up)(?:e?s)?"
THING = (
    rf"(?: (?:the|an?|our|that|this|(?:\w+'s)))?(?:(?: [\w-]+){{0,2}}? (?:{NOUN}|question|resolution"
    r"|outcome|decision|merge)(?: (?:in|for|of|from|on))?| upstream)?[ :,(\[]*$"
)
"""What may stand between a verb and the name that is its object, as in "merged the paging fix (#7)"."""
DOER = (
    r"(?:we|i|they|you|he|she|someone|somebody|nobody|no one|(?:the|our) (?:[\w-]+ )?(?:team|maintainers?))"
)

# Anchored, or it would be tried again from every character of a text that has no such start.
_CLAUSE_START = re.compile(
    r"^.*(?:\bnow that$|[,;:—–|](?= |$)|\s-\s|\b(?:because(?! of)|since|as|while|that|but|and|so"
    r"|(?:al)?though|whereas|meanwhile|unfortunately|sadly|currently|now|today|however|hopefully)\b(?!$)"
    r"|\b(?:because|but|and|while|(?:al)?though|(?:note|aware|remember|mind|means|seems) that)$"
    r"|(?<=, )(?:as|so)$)"
)
_ITS_OWN = (
    rf"(?:(?:the|an?|our|this|that|\w+'s) )?(?:(?:[\w-]+ ){{0,3}}?(?:{NOUN}|half|part|cause|review|discussion"
    r"|progress|investigation|development|decision|status|state)(?: (?:(?:tracked|filed|reported|described"
    r"|proposed) )?(?:in|for|on|of|from|as|behind|under))?)?"
)
_A_VERB = re.compile(
    r"\b(?:is|are|was|were|has|have|had|will|can|must|should|do|does|did|see|we|you|they|it)\b|n't\b"
)
_ASIDES = re.compile(
    r"^(?:in \S+/\S+ )?[)\]]* ?(?:\([^()]*\) ?|\"\" ?|, (?:(?:the|an?|our|on the|by|in) [^,]*|however"
    r"|meanwhile|though), |[—–] [^—–]* [—–] )*"
)
_RELATIVE = re.compile(r"(?:[,(—–] ?)?(?:which|that one|that) |, (?:and|but) (?:it|that|this)\b ?")
_ANOTHER_CLAUSE = re.compile(
    r";| (?:because|so|since(?! been)|where|why|how|whether|if|about|that|which|who|when|unless|as it)\b"
)


def predicate_of(before: str, after: str) -> str | None:
    """The words that are said of the name, if it is the subject of any."""
    if before.endswith(",") and after.startswith(",") and re.search(rf"(?:{NOUN}|half|part),$", before):
        before, after = "", after[1:].strip()
    before = re.sub(r"\b(?:both|neither)$", "", before).strip()
    said = _ASIDES.sub("", after)
    if relative := _RELATIVE.match(said):
        said = said[relative.end() :]
    else:
        head = _CLAUSE_START.sub("", before).strip(" [")
        is_named_thus = head.endswith("(") and after.startswith(")") and not _A_VERB.search(head)
        if not (is_named_thus or re.fullmatch(rf"\W*{_ITS_OWN}[ (]*", head)):
            return None
    return _ANOTHER_CLAUSE.split(said.lstrip(":—–-=→ "), maxsplit=1)[0].strip()


def is_quoted(before: str, after: str) -> bool:
    """As in `a page might say "blocked by #12"`. `before` runs from the start of the sentence."""
    return (before.count('"') % 2 == 1 and '"' in after) or before.count("“") > before.count("”")
