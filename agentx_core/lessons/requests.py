"""What tasks were about, in words that several people used and that so belong to none of them."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from agentx_core.inference.text_ranking import extract_keywords
from agentx_core.lessons.personal import impersonal
from agentx_core.lessons.shelf import WHEN

REQUEST_CHARS = 400

_MAX_WORDS = 8
_REPLY = re.compile(
    r"(?i)\W*(?:yes|yeah|yep|no|ok|okay|sure|alright|go ahead|try again|retry|continue|thanks?)\b"
)
# A capital within a sentence marks a name.
_NOT_A_TOPIC = re.compile(r"<\w+>|\S*[\d/@]\S*|(?<=[^.!?\s] )[A-ZÀ-ÞА-Я][a-zß-ÿа-я]\w*")


def is_reply(message: str) -> bool:
    """Whether it only answers the agent, so that the request is an earlier one."""
    return not message.strip() or bool(_REPLY.match(message))


@lru_cache(maxsize=4096)
def topic_of(request: str) -> dict[str, str]:
    """The words that say what is asked, by their stems."""
    words = re.findall(r"[^\W\d]{2,30}", _NOT_A_TOPIC.sub(" ", impersonal(" ".join(request.split()))).lower())
    topic: dict[str, str] = {}
    for word in words:
        if terms := extract_keywords(word):
            topic.setdefault(terms[0], word)
    return topic


def common_words(requests: Sequence[str]) -> list[str]:
    """The words in half of the requests or more, and in two at least. Give one request a session."""
    topics = [topic_of(request) for request in requests]
    counts = Counter(stem for topic in topics for stem in topic)
    wanted = {stem for stem, times in counts.most_common(_MAX_WORDS) if times >= max(2, len(topics) / 2)}
    fullest_first = sorted(topics, key=lambda topic: -len(wanted.intersection(topic)))
    words: dict[str, str] = {}
    for topic in fullest_first:
        words |= {stem: word for stem, word in topic.items() if stem in wanted and stem not in words}
    return list(words.values())


def applies_to(words: Sequence[str]) -> str:
    return f"{WHEN} tasks that mention {', '.join(words)}." if words else ""
