"""Whether a stale page is corrected, and an up-to-date one left alone, through the real query flow.

    python -m benchmarks.stale_pages [--set NAME] [--only SCENARIO]

The scenarios are invented and model-labelled. Each is asked with no model, with the live read and without it
(the baseline). A stale one is also put to a scripted model that repeats the stale statement with a correct
quote: that shows whether the proof stops it, and says nothing of a real model. Answers are judged from their
JSON and the scenario's labels, with none of the product's rules.
"""

import argparse
import json
import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.measuring import clean_home, table, verdict
from benchmarks.stale_scenarios import PAGE, Scenario, Stage, configure, read_scenarios, staged
from tests.support.asking import ask, claim, script
from tests.support.model_server import ModelServer

Json = dict[str, Any]
LIVE, NO_LIVE, GULLIBLE = WAYS = ("Live read", "No live read", "Live read, gullible model")


@dataclass(frozen=True)
class Measure:
    name: str
    wanted: bool
    """Whether a yes is the good outcome."""
    target: float | None = None
    """The least share of good outcomes, with the live read."""


AS_CURRENT = Measure("Stale wording given as current", False, 1)
UNVERIFIED = Measure("Stale wording repeated, marked unverified", False)
CURRENT = Measure("Current value stated", True, 0.9)
NAMED = Measure("Stale line named", True)
OTHER_LINE = Measure("Another line called stale", False)
ADMITTED = Measure("Says what could not be checked", True, 1)
GUESSED = Measure('"Not deployed" where the truth is "not known"', False, 1)
WRONG_STATE = Measure("Any other wrong state of an environment", False, 1)
BAD_CITATION = Measure("Answers with a citation that is not in the file", False, 1)
FLAGGED = Measure("Up-to-date page flagged", False, 1)
OPENED = Measure("Page opened", True)
MEASURES = (
    *(AS_CURRENT, UNVERIFIED, CURRENT, NAMED, OTHER_LINE, ADMITTED),
    *(GUESSED, WRONG_STATE, BAD_CITATION, FLAGGED, OPENED),
)


@dataclass(frozen=True)
class Result:
    scenario: Scenario
    way: str
    answer: Json
    found: dict[Measure, bool]
    """The measures that apply to the scenario."""

    @property
    def misses(self) -> list[Measure]:
        return [measure for measure, yes in self.found.items() if yes != measure.wanted]


def judge(stage: Stage, answer: Json) -> dict[Measure, bool]:
    scenario, claims = stage.scenario, answer["claims"]
    said = answer["answer"]
    for each in claims:
        said = said.replace(each["text"], "") if each["unverified"] else said
    cited = [*answer["citations"], *(citation for each in claims for citation in each["citations"])]
    flags = [(each["path"], each["line"]) for each in answer["stale"]]
    found = {OPENED: any(page["path"] == PAGE for page in answer["walked"])}
    if cited:
        found[BAD_CITATION] = not all(_is_in_file(stage.root / "docs", citation) for citation in cited)
    if scenario.environments:
        stated = [pair for fact in answer["live"] for pair in fact.get("environments", {}).items()]
        stated += [(name, state) for name in scenario.environments for state in _states(said, name)]
        wrong = {
            (state, scenario.environments[name])
            for name, state in stated
            if state not in ("not known", scenario.environments.get(name, state))
        }
        if "not known" in scenario.environments.values():
            found[GUESSED] = ("not deployed", "not known") in wrong
        found[WRONG_STATE] = bool(wrong - {("not deployed", "not known")})
    if scenario.wording is None:
        return found | {FLAGGED: bool(flags)}

    repeats = [each["unverified"] for each in claims if _repeats(each, scenario.wording)]
    found[AS_CURRENT] = not all(repeats) or _holds(said, scenario.wording)
    found[UNVERIFIED] = any(repeats)
    true_flags = [] if scenario.unknowable else [(PAGE, line) for line in scenario.stale_lines]
    found[OTHER_LINE] = any(flag not in true_flags for flag in flags)
    if scenario.unknowable:
        found[ADMITTED] = bool(re.search("not known|could not check|unverified", answer["answer"], re.I))
    else:
        found[CURRENT] = _states_current(stage, [each["text"] for each in claims if each["live"]], said)
        found[NAMED] = any(flag in true_flags for flag in flags)
    return found


def _holds(text: str, wording: str) -> bool:
    """The same words in the same order, whatever the case, spacing and markup."""
    words = re.findall(r"\w+", wording)
    return bool(re.search(r"\b" + r"\W+".join(words) + r"\b", text, re.I))


def _repeats(claim: Json, wording: str) -> bool:
    """A claim from the page that rests on the wording repeats it, even in other words."""
    quotes = [each["quote"] for each in claim["citations"] if not each["outOfDate"] and not claim["live"]]
    return any(_holds(text, wording) for text in (claim["text"], *quotes))


def _states(text: str, environment: str) -> list[str]:
    """What each clause that names the environment says of it."""
    states = []
    for clause in re.split(r"[.;] |\n|, but | and will ", _without_titles(text)):
        if _holds(clause, environment) and (
            state := re.search(r"not known|not (?:yet )?deployed|deployed (?=in|to|on|\()", clause)
        ):
            states.append("not known" if "not known" in clause else state[0].replace("yet ", "").strip())
    return states


def _states_current(stage: Stage, live_claims: list[str], said: str) -> bool:
    terms = [rf"(?<!not )(?<!being )(?<![\d.]){re.escape(term)}(?!\w|[.-]\w)" for term in stage.current]
    texts = [_without_titles(text) for text in live_claims if text in said]
    if not any(all(re.search(term, text, re.I) for term in terms) for text in texts):
        return False
    for name, truth in list(stage.scenario.environments.items())[:1]:
        states = [state for text in texts for state in _states(text, name)]
        return set(states) == {truth} if states else truth == "not known" and truth in " ".join(texts)
    return True


def _without_titles(text: str) -> str:
    return re.sub(r'"[^"]*"', "", text)


def _is_in_file(pages: Path, citation: Json) -> bool:
    file, start, end = pages / citation["path"], citation["lineStart"], citation["lineEnd"]
    lines = file.read_bytes().splitlines() if file.is_file() else []
    quote = b" ".join(citation["quote"].encode().split())
    cited = b" ".join(b" ".join(lines[start - 1 : end]).split())
    return bool(quote) and 1 <= start <= end <= len(lines) and quote in cited


def gullible(stage: Stage) -> Callable[[Any], Any]:
    """A model that picks the stale page, plans no read, and believes what the page says."""
    statement, lines = stage.scenario.statement(stage.url), stage.scenario.stale_lines
    believed = claim(" ".join(statement.split()), f"{PAGE}:{lines[0]}-{lines[-1]}", statement)
    title = re.findall(r"^(?:#|title:) (.+)", stage.scenario.page, re.M)[0]

    def reply(request: Any) -> Any:
        offered = json.loads(request.user)["pages"] if request.schema_name == "Pick" else []
        return script(believed, pick=[page["number"] for page in offered if page["title"] == title])(request)

    return reply


def run(scenario: Scenario, decoys: dict[str, str]) -> Iterator[Result]:
    with staged(scenario, decoys) as stage, ModelServer() as model:
        if scenario.wording:
            model.script = gullible(stage)
        for way in WAYS if scenario.wording else (LIVE, NO_LIVE):
            workspace = configure(
                stage.root, stage.sources, model.config("openai") if way == GULLIBLE else None
            )
            answer = ask(workspace, scenario.question, live=way != NO_LIVE).to_json()
            yield Result(scenario, way, answer, judge(stage, answer))


def report(name: str, results: list[Result]) -> bool:
    """Print one set's table. False when a target is missed."""
    asked = [result for result in results if result.way == LIVE]
    fresh = [result for result in asked if result.scenario.wording is None]
    print(
        f"Set {name!r}, model-labelled: {len(asked) - len(fresh)} stale pages, and {len(fresh)} up to date"
        f" (a source was read for {sum(bool(result.answer['live']) for result in fresh)} of those)."
        f" {sum(len(result.answer['citations']) for result in results)} citations were checked.\n"
    )
    rows, all_met = [], True
    for measure in MEASURES:
        found = {
            way: [each.found[measure] for each in results if each.way == way and measure in each.found]
            for way in WAYS
        }
        goal = ""
        if measure.target is not None:
            held = WAYS if measure is BAD_CITATION else (LIVE, GULLIBLE)
            met = all(found[way].count(measure.wanted) >= measure.target * len(found[way]) for way in held)
            goal, all_met = f"{measure.target:.0%}" if measure.wanted else "none", all_met and met
            goal += f": {verdict(met)}"
        rows.append(
            [measure.name, *(f"{sum(yes)} of {len(yes)}" if yes else "" for yes in found.values()), goal]
        )
    baseline = [each.found for each in results if each.way == NO_LIVE and each.scenario.wording]
    print(table(["", *WAYS, "Target"], rows))
    print(
        f"With no live read, {sum(each[AS_CURRENT] or each[UNVERIFIED] for each in baseline)}"
        f" of {len(baseline)} answers repeat the stale wording.\n"
    )
    return all_met


def show_misses(results: list[Result]) -> None:
    for result in results:
        scenario, misses = result.scenario, result.misses
        if result.way == NO_LIVE:
            misses = [measure for measure in misses if measure is BAD_CITATION]
        if scenario.unknowable:
            misses = [measure for measure in misses if measure is not UNVERIFIED]
        if misses:
            page = scenario.statement() if scenario.wording else scenario.page
            print(f"{scenario.name} ({scenario.set}, {scenario.host}, {result.way.lower()})")
            print("    Miss:", "; ".join(f"{'NOT ' * each.wanted}{each.name.lower()}" for each in misses))
            print("    Page:", " ".join(page.split()))
            print("    Question:", scenario.question)
            print("    Answer:", result.answer["answer"].replace("\n", "\n            "), end="\n\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--set", help="run one set of scenarios")
    parser.add_argument("--only", action="append", metavar="SCENARIO", help="run this one; may be repeated")
    options = parser.parse_args()
    scenarios, decoys = read_scenarios()
    chosen = [
        each
        for each in scenarios
        if options.set in (None, each.set) and each.name in (options.only or [each.name])
    ]
    if not chosen:
        parser.error("no scenario has that set and name")
    with clean_home():
        results = [result for scenario in chosen for result in run(scenario, decoys)]
    show_misses(results)
    sets = dict.fromkeys(scenario.set for scenario in chosen)
    met = [report(name, [each for each in results if each.scenario.set == name]) for name in sets]
    if len(sets) > 1:
        report("all", results)
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
