"""The smallest edit that makes a stale sentence true. An edit counts only once the detector has passed it."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, product

from agentx_core.rules.references import find_references
from agentx_core.rules.sentences import Sentence
from agentx_core.secrets import MASK
from agentx_core.verify.current_state import restatements
from agentx_core.verify.judging import FactsFor, Judged, contradicted
from agentx_core.verify.leftovers import Change, unmarked, without_leftovers
from agentx_core.verify.rewrites import rewrites
from agentx_core.verify.striking import strikable, struck
from agentx_core.verify.trial import Trial
from agentx_core.verify.wrapping import rewrapped, unwrapped
from agentx_models.pages import Page
from agentx_models.reads import Repository

_MOST_TRIALS = 60
_UNFINISHED = ("open", "draft", "not merged", "not deployed", "unreleased")
_CLOSING = {"heading": re.compile(r"(?:\n[ \t>]*[=-]+| +#+)$"), "html": re.compile(r"(?:\s*</\w+>)+$")}


def repaired_lines(
    page: Page, stale: Sequence[Judged], facts_for: FactsFor, listed: Sequence[Repository]
) -> tuple[str, ...] | None:
    """What should stand in place of the lines of these sentences. None if no edit passes for any of them."""
    sentences = sorted(
        {each.statement.sentence for each in stale}, key=lambda each: (each.line_start, each.offset)
    )
    first, last = sentences[0].line_start, max(each.line_end for each in sentences)
    trial = Trial(page, stale, facts_for, listed)
    # From the last to the first, so that an edit moves no sentence that is still to come.
    for sentence in reversed(sentences):
        own = [each for each in stale if each.statement.sentence == sentence]
        if text := _Search(trial, sentence, own, listed).best():
            trial.keep(sentence, text)
    lines = trial.lines(first, last)
    return None if lines == page.lines[first - 1 : last] else lines


class _Search:
    def __init__(
        self, trial: Trial, sentence: Sentence, stale: list[Judged], listed: Sequence[Repository]
    ) -> None:
        self._trial, self._sentence, self._stale, self._listed = trial, sentence, stale, listed
        self._said = trial.verdicts(sentence, sentence.text) or []
        self._trials = 0
        closing = _CLOSING.get(sentence.block.kind)
        end = found.start() if closing and (found := closing.search(sentence.text)) else len(sentence.text)
        self._text, self._closing = sentence.text[:end], sentence.text[end:]

    def best(self) -> str | None:
        by_rules = all(each.found_by == "rules" for each in self._stale)
        edited = self._edited(unwrapped(self._text), self._said) if by_rules else None
        return edited or next(filter(self._passes, self._struck()), None)

    def _edited(self, marked: str, said: list[Judged]) -> str | None:
        """Mend one statement at a time, and take back an edit that leads nowhere."""
        stale = contradicted(said)
        if not stale:
            others_wait = any(
                each.result != "contradicted" and each.statement.value in _UNFINISHED for each in self._said
            )
            is_row = self._sentence.block.kind == "row"
            tidy = without_leftovers(marked, _change(self._stale[0]), is_row=is_row, others_wait=others_wait)
            text = tidy and self._whole(tidy)
            return text if text and self._passes(text) else None
        assert stale[0].fact
        for candidate in dict.fromkeys(rewrites(marked, stale[0].statement, stale[0].fact)):
            self._trials += 1
            if self._trials > _MOST_TRIALS:
                break
            now = self._trial.verdicts(self._sentence, self._whole(unmarked(candidate)))
            is_better = now is not None and len(contradicted(now)) < len(stale)
            if is_better and (text := self._edited(candidate, now or [])):
                return text
        return None

    def _whole(self, edited: str) -> str:
        return rewrapped(self._text, edited) + self._closing

    def _passes(self, text: str) -> bool:
        """All that it says is confirmed, or was unchecked before, and it still says how each thing stands."""
        if text.count(MASK) != self._sentence.text.count(MASK):
            return False
        if (now := self._trial.verdicts(self._sentence, text)) is None or contradicted(now):
            return False
        unchecked = {_topic(each) for each in self._said if each.result == "unchecked"}
        if any(each.result == "unchecked" and _topic(each) not in unchecked for each in now):
            return False
        # That a version is released, or was once the latest, is nothing that the detector follows.
        needed = {
            _topic(each)
            for each in (*self._said, *self._stale)
            if each.result != "unchecked" and each.statement.read.number and each.statement.value != "landed"
        }
        return needed <= {_topic(each) for each in now if each.result == "confirmed"}

    def _struck(self) -> Iterator[str]:
        """Where no small edit reads well: the old words struck through, and how things stand after them."""
        text, first_line = self._sentence.text, self._trial.original(self._sentence.line_start)
        numbers = {each.statement.read.number for each in self._stale}
        for start, end in strikable(self._text, self._sentence, first_line, numbers):
            kept = {each.number for each in find_references(f"{text[:start]} {text[end:]}")} - numbers
            known = [
                each
                for each in (*self._said, *self._stale)
                if each.fact and each.statement.value != "landed" and each.statement.read.number not in kept
            ]
            choices = [
                list(restatements(each.statement, each.fact, self._listed))
                for each in known or self._stale
                if each.fact
            ]
            for chosen in islice(product(*choices), 8):
                yield struck(self._sentence, start, end, " ".join(dict.fromkeys(chosen)))


def _topic(judged: Judged) -> tuple[object, ...]:
    said = judged.statement
    return said.read.repo, said.read.number, said.aspect


def _change(stale: Judged) -> Change:
    said = stale.statement
    if said.value in _UNFINISHED or said.aspect == "unreleased" or said.denied:
        return "finished"
    return "undone" if said.read.number else "version"
