"""References in their sentences, and what "it" or "the fix" stands for among them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Literal, NamedTuple

from agentx_core.rules import repositories
from agentx_core.rules.clauses import simplify
from agentx_core.rules.references import Reference, find_references
from agentx_core.rules.sentences import Sentence
from agentx_models.reads import Read, Repository

Sort = Literal["change", "issue", "any"]

# For each sort, the kinds of reference that can be meant, the likelier first.
_KINDS: dict[Sort, tuple[set[str | None], ...]] = {
    "change": ({"mr"}, {None}),
    "issue": ({"issue"}, {None}),
    "any": ({"mr", "issue", None},),
}
_DEFINITION = re.compile(r"^ {0,3}\[([^\[\]\n]+)\]:[ \t]*<?(https?://[^\s>]+)", re.M)


class Mention(NamedTuple):
    sentence: Sentence
    reference: Reference
    read: Read
    problem: str | None
    """Why it cannot be read: its repository is not listed, or not clear."""

    @property
    def may_be_a_change(self) -> bool:
        return self.reference.kind != "issue"

    @property
    def label(self) -> str:
        """The simplified text of its link, or its name."""
        return simplify(self.sentence.flat[self.reference.start : self.reference.end])

    @property
    def around(self) -> tuple[str, str]:
        """The simplified words before and after it, as far as they can bear on it."""
        text, start, end = self.sentence.flat, self.reference.start, self.reference.end
        return simplify(text[max(0, start - 200) : start]), simplify(text[end : end + 200])


class Mentions:
    """`context` is text that tells which repository is meant, nearest first: the page, then the question."""

    def __init__(
        self, sentences: Sequence[Sentence], listed: Sequence[Repository], context: Sequence[str]
    ) -> None:
        self._listed = listed
        self._context = [repositories.digest(text, listed) for text in context]
        self._links = {name.lower(): url for text in context[:1] for name, url in _DEFINITION.findall(text)}
        self.of = {sentence: self._find(sentence) for sentence in sentences}
        self.all = [mention for mentions in self.of.values() for mention in mentions]
        self._on_page = _distinct(self.all)
        sections: dict[tuple[str, ...], list[Mention]] = defaultdict(list)
        self._in_heading: dict[tuple[str, ...], list[Mention]] = {}
        for sentence, mentions in self.of.items():
            sections[sentence.block.heading_path] += mentions
            if sentence.block.kind == "heading":
                self._in_heading[sentence.block.heading_path] = mentions
        self._in_section = {path: _distinct(mentions) for path, mentions in sections.items()}

    def context_of(self, sentence: Sentence) -> list[str]:
        return [" ".join(sentence.block.heading_path), *self._context]

    def in_section(self, sentence: Sentence) -> list[Mention]:
        """The first few that its section names, else that a heading above it names."""
        path = sentence.block.heading_path
        above = (self._in_heading.get(path[:depth]) for depth in range(len(path) - 1, 0, -1))
        return self._in_section[path] or next(filter(None, above), [])

    def on_page(self) -> list[Mention]:
        return self._on_page

    def only(self, sentence: Sentence, near: list[Mention], sort: Sort) -> Mention | None:
        """The one reference of that sort close by, else in the section, else on the page."""
        for mentions in (_distinct(near), self.in_section(sentence), self._on_page):
            for kinds in _KINDS[sort]:
                if fitting := [item for item in mentions if item.reference.kind in kinds]:
                    return fitting[0] if len({item.read for item in fitting}) == 1 else None
        return None

    def _find(self, sentence: Sentence) -> list[Mention]:
        text, mentions = sentence.flat, []
        for reference in find_references(text, self._links):
            repo, problem = repositories.choose_for(reference, text, self.context_of(sentence), self._listed)
            if reference.kind is None and repositories.is_on_gitlab(repo, self._listed):
                reference = reference._replace(kind="issue")
            read = Read(kind=reference.kind or "issue", repo=repo, number=reference.number)
            mentions.append(Mention(sentence, reference, read, problem))
        return mentions


def _distinct(mentions: list[Mention]) -> list[Mention]:
    """Up to two of each kind, which is enough to tell "the only one" from "one of several"."""
    kept: dict[tuple[str | None, Read], Mention] = {}
    for mention in mentions:
        if sum(kind == mention.reference.kind for kind, _ in kept) < 2:
            kept.setdefault((mention.reference.kind, mention.read), mention)
    return list(kept.values())
