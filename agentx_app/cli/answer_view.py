"""An answer as the terminal shows it."""

import re

from agentx_app.cli.terminal import Part, say, warn
from agentx_core.answer.wording import BUILT_IN, LIVE, OBSERVED, UNVERIFIED, fact_mark, no_page_note
from agentx_core.facts.wording import when
from agentx_core.text import count, one_line
from agentx_models.answers import Answer, Citation, StaleStatement
from agentx_models.facts import CitedFact
from agentx_models.reads import LiveFact

_CONFIDENCE = {"certain": "green", "partial": "yellow", "not-in-wiki": "red"}
_MOST_EARLIER = 3
_MARK_STYLES = {LIVE: "bold green", UNVERIFIED: "yellow", OBSERVED: "yellow", BUILT_IN: "dim"}


def show_answer(answer: Answer, *, trace: bool = False) -> None:
    warn(*answer.warnings)
    facts = [citation.fact for citation in answer.citations if citation.fact]
    how = "written by a model, checked by code" if answer.mode == "model" else "no model"
    confidence = (answer.confidence.replace("-", " "), _CONFIDENCE[answer.confidence])
    if answer.standalone_question:
        say(("Understood as: ", "dim"), answer.standalone_question)
    say(("Answer", "bold"), " (", confidence, (f"; {how}", "dim"), ")")
    if not answer.claims:
        say(("(no answer) ", "dim"), answer.answer)
    else:
        styles = _MARK_STYLES | {
            fact_mark(fact): "green" if fact.freshness == "fresh" else "yellow" for fact in facts
        }
        styles |= {f"[{citation.place}]": "cyan" for citation in answer.citations}
        is_in_code = False
        for line in answer.answer.split("\n"):
            is_in_code ^= line.lstrip().startswith(("```", "~~~"))
            # Wrapping would insert line breaks into a command that is copied.
            say(*_marked(line, styles), wrap=not is_in_code)
    if answer.basis == "search":
        say()
        say((no_page_note(answer.live), "dim"))
    _section("Taken for granted by the question", [[text] for text in answer.assumptions or ()])
    _section("Out of date", [line for item in answer.stale for line in _stale_lines(item)])
    _section(
        "Citations",
        list({(item.place, item.title): _citation_line(item) for item in answer.citations}.values()),
    )
    _section("Earlier values", [line for fact in facts for line in _earlier_lines(fact)])
    _section("Read live at the source", [line for fact in answer.live for line in _live_lines(fact)])
    if answer.claims or len(answer.sub_questions or ()) > 1:
        _section("Not answered", [[gap] for gap in answer.gaps])
    if trace:
        _section("Trace", [[(line, "dim")] for line in _trace(answer)])


def _stale_lines(item: StaleStatement) -> list[list[Part]]:
    return [
        [(f"{item.path}:{item.line}", "cyan")],
        [("  page:   ", "dim"), (one_line(item.page_says, 300), "red")],
        [("  source: ", "dim"), (item.source_says, "green")],
    ]


def _citation_line(item: Citation) -> list[Part]:
    headings = "".join(f" › {heading}" for heading in item.heading_path if heading != item.title)
    kind = f" [{one_line(item.type, 30)}]" if item.type else ""
    if item.fact:
        kind = f" [fact {item.fact.id}]"
    elif item.knowledge:
        kind = f" [{item.type} {item.knowledge.id}]"
    return [(item.place, "cyan"), f"  {one_line(item.title)}{kind}", (headings, "dim")]


def _live_lines(fact: LiveFact) -> list[list[Part]]:
    return [[fact.line], [(f"  {fact.url}", "dim")]] if fact.url else [[fact.line]]


def _earlier_lines(fact: CitedFact) -> list[list[Part]]:
    return [
        [
            f"{fact.subject} · {fact.attribute}: {old.value}",
            (f"  {when(old.verified_at)}, {old.verified_by}; source: {old.source}", "dim"),
        ]
        for old in reversed(fact.history[-_MOST_EARLIER:])
    ]


def _marked(line: str, styles: dict[str, str]) -> list[Part]:
    pieces = re.split(f"({'|'.join(map(re.escape, styles))})", line)
    return [(piece, styles[piece]) if index % 2 else piece for index, piece in enumerate(pieces)]


def _section(heading: str, lines: list[list[Part]]) -> None:
    if lines:
        say()
        say((heading, "bold"))
        for parts in lines:
            say(*parts, indent=2)


def _trace(answer: Answer) -> list[str]:
    trace = answer.trace
    lines = [
        f"method: {answer.method}; live reads: {answer.live_asked} asked, {len(answer.live)} answered",
        *(f"part: {question}" for question in answer.sub_questions or ()),
        f"candidates: {', '.join(page.path for page in answer.candidates) or 'none'}",
        f"picked: {', '.join(page.path for page in answer.walked if not page.hop) or 'none'}",
    ]
    if followed := [f"{page.path}@h{page.hop}" for page in answer.walked if page.hop]:
        lines.append(f"followed: {', '.join(followed)}")
    lines.append(
        f"time: search {trace.prefilter_ms} ms, pick {trace.selector_ms} ms, plan {trace.plan_ms} ms, "
        f"waiting for reads {trace.live_ms} ms, answer {trace.synthesis_ms} ms, in all {trace.total_ms} ms"
    )
    for call in trace.calls:
        cost = "" if call.cost_usd is None else f", ${call.cost_usd:.4f}"
        tokens = f"{count(call.input_tokens, 'token')} in, {call.output_tokens:,} out{cost}"
        tokens = tokens if call.input_tokens or call.output_tokens else "tokens not reported"
        lines.append(f"{call.purpose}: {call.model}, {call.ms} ms, {'failed' if call.error else tokens}")
    lines += [f"dropped a claim: {claim.reason}" for claim in trace.dropped]
    if answer.flow_run_id:
        lines.append(f"flow run: {answer.flow_run_id}")
    return lines
