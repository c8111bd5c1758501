"""Asking a model what the unclear lines claim. It never sees a source: code judges each claim."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import Literal

from pydantic import BaseModel

from agentx_core.live.cache import Cache
from agentx_core.llm.model import Model, ModelError
from agentx_core.llm.prompts import load_prompt
from agentx_core.rules.clauses import simplify
from agentx_core.rules.doubts import Doubt
from agentx_core.rules.statements import Statement
from agentx_core.rules.vocabulary import ANYWHERE, COMMIT, PRODUCTION, VERSION, environment_key
from agentx_core.text import count, one_line
from agentx_core.verify.scanning import Scanned
from agentx_core.workspace import Workspace

_BATCH = 20
_AROUND_CHARS = 600
_FAILURES_IN_A_ROW = 2
_THINGS = {"release": "the releases", "deploy": "what the environments run", "fleet": "the AgentX machines"}


class Claim(BaseModel):
    number: int
    claim: Literal[
        "open",
        "closed",
        "done",
        "dropped",
        "deployed",
        "not deployed",
        "newest",
        "unreleased",
        "runs",
        "none",
    ]
    quote: str | None
    environment: str | None
    version: str | None


class Claims(BaseModel):
    sentences: list[Claim]


async def settle(workspace: Workspace, model: Model, name: str, pages: Sequence[Scanned]) -> list[str]:
    """Move what can be settled from each page's `unclear` to its `settled`. Returns warnings.

    A claim depends on the page alone, so it is remembered and each line is paid for once.
    """
    cache, prompt = Cache(workspace, "claims"), load_prompt(__file__, "settler")
    prefix = f"{model.identity(name)} {prompt}"
    asked: dict[str, list[tuple[Scanned, Doubt]]] = defaultdict(list)
    for page in pages:
        for doubt in page.unclear:
            asked[json.dumps(_shown(page, doubt), ensure_ascii=False)].append((page, doubt))
    claims = {}
    for text in asked:
        with suppress(ValueError):
            claims[text] = Claim.model_validate_json(cache.get(prefix + text) or b"")
    new = [text for text in asked if text not in claims]
    most = workspace.config.wiki.verify.max_unclear
    warnings, failures = [], 0
    for start in range(0, min(most, len(new)), _BATCH):
        batch = new[start : min(start + _BATCH, most)]
        try:
            answered, failures = await _ask(model, name, prompt, batch), 0
        except ModelError as error:
            warnings.append(f"Some unclear lines were not settled. {error}")
            if (failures := failures + 1) >= _FAILURES_IN_A_ROW:
                break
            continue
        for text, claim in answered.items():
            cache.put(prefix + text, claim.model_dump_json().encode())
        claims |= answered
    if len(new) > most:
        warnings.append(
            f"{count(len(new) - most, 'unclear line')} left for the next run (wiki.verify.maxUnclear)."
        )
    for text, claim in claims.items():
        for page, doubt in asked[text]:
            statement = _statement(doubt, claim)
            page.settled += filter(None, [statement])
            if statement or claim.claim == "none":
                page.unclear.remove(doubt)
    return list(dict.fromkeys(warnings))


async def _ask(model: Model, name: str, prompt: str, batch: Sequence[str]) -> dict[str, Claim]:
    sentences = [{"number": number, **json.loads(text)} for number, text in enumerate(batch, 1)]
    reply = await model.ask(
        Claims,
        model=name,
        system=prompt,
        user=json.dumps({"sentences": sentences}, ensure_ascii=False),
        purpose="verify",
        max_tokens=1024 + 150 * len(batch),
    )
    times = Counter(claim.number for claim in reply.sentences)
    return {
        batch[claim.number - 1]: claim
        for claim in reply.sentences
        if 1 <= claim.number <= len(batch) and times[claim.number] == 1
    }


def _shown(scanned: Scanned, doubt: Doubt) -> dict[str, object]:
    assert doubt.read
    sentence, read = doubt.sentence, doubt.read
    block = scanned.page.text(sentence.block.line_start, sentence.block.line_end)
    start = max(0, sentence.offset - _AROUND_CHARS)
    return {
        "about": f"number {read.number} in {read.repo}" if read.number else _THINGS.get(read.kind),
        "headings": sentence.block.heading_path,
        "around": one_line(block[start : sentence.offset + len(sentence.text) + _AROUND_CHARS]),
        "sentence": one_line(sentence.flat),
    }


def _statement(doubt: Doubt, claim: Claim) -> Statement | None:
    """None unless the quote, the version and the environment all stand in the sentence."""
    sentence, read, said = doubt.sentence, doubt.read, claim.claim
    text, quote = simplify(sentence.flat), simplify(claim.quote or "")
    place, version = simplify(claim.environment or ""), simplify(claim.version or "")
    if read is None or not quote or quote not in text or place not in text:
        return None
    line = sentence.line_at(max(0, sentence.flat.lower().find(quote)))
    if read.number:
        if said in ("open", "closed", "done", "dropped"):
            return Statement(sentence, line, "state", said, read)
        if said not in ("deployed", "not deployed"):
            return None
        where = environment_key(place) or (ANYWHERE if said == "deployed" else PRODUCTION)
        return Statement(
            sentence, line, "deployed", said, read.model_copy(update={"kind": "deploy"}), None, where
        )
    if version not in re.findall(f"(?<![\\w.])(?:{VERSION}|{COMMIT})", text):
        return None
    if read.kind == "release" and said in ("newest", "unreleased"):
        return Statement(
            sentence, line, "newest" if said == "newest" else "unreleased", version, read, loose=True
        )
    if read.kind == "deploy" and said == "runs" and place:
        return Statement(sentence, line, "runs", version, read, None, environment_key(place))
    if read.kind == "fleet" and said == "runs":
        return Statement(sentence, line, "fleet", version, read, None, text)
    return None
