"""`agentx wiki score`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from agentx_app.cli import query
from agentx_app.cli.options import Agent, Corpus, Cwd, Dir, Json, Private, wiki_at
from agentx_app.cli.terminal import note, print_json, progress_bar, say, warn
from agentx_core.errors import AgentxError, UsageError
from agentx_core.text import count, one_line

if TYPE_CHECKING:
    from agentx_models.answers import Answer
    from agentx_models.scores import ScoreReport
    from tasks.runtime import Runner


def score(
    questions: Annotated[
        Path | None, typer.Option(help="A JSON array, or JSON lines, of {question, expect: [text]}.")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="Save the report to this file.")] = None,
    compare: Annotated[
        tuple[Path, Path] | None, typer.Option(metavar="BEFORE AFTER", help="Compare two saved reports.")
    ] = None,
    agent: Agent = None,
    private: Private = False,
    method: query.MethodOption = None,
    no_live: query.NoLive = False,
    no_notes: query.NoNotes = False,
    own_only: query.OwnOnly = False,
    deep: query.Deep = False,
    linked: query.Linked = None,
    selector_model: query.SelectorModel = None,
    synth_model: query.SynthModel = None,
    as_json: Json = False,
    dir: Dir = None,
    corpus: Corpus = None,
    cwd: Cwd = None,
) -> None:
    """Ask questions whose answers you know, and score what the wiki says."""
    if compare and not questions:
        _compare(*compare, as_json)
        return
    if compare or not questions:
        raise UsageError("There is nothing to score, or two things.", "Give either --questions or --compare.")
    if out and out.resolve() == questions.resolve():
        raise UsageError("--out would overwrite the questions.", "Name another file.")
    if out and out.is_dir():
        raise UsageError(f"--out names the folder {out}.", "Name a file.")

    from agentx_app.cli.flow_runs import run_command
    from agentx_core.files import write_atomic
    from agentx_core.scoring.files import read_questions
    from agentx_core.services import open_services
    from agentx_core.writable import require_writable

    asked = read_questions(questions)
    if out:
        require_writable(out)
    wiki, viewer = wiki_at(cwd, dir, corpus, agent, private)
    services = open_services(wiki.workspace, dir, corpus)
    options = {
        "method": method and method.value,
        "live": not no_live,
        "notes": not no_notes,
        "own_only": own_only,
        "deep": deep,
        "linked": linked,
        "selector_model": selector_model,
        "synth_model": synth_model,
    }

    async def work(runner: "Runner") -> int:
        from flows import score as flow

        answers: list[Answer] = []
        with progress_bar("Asking") as progress:

            def on_answer(answer: "Answer") -> None:
                if answer.error:
                    raise AgentxError(answer.error)
                answers.append(answer)
                progress(len(answers), len(asked))

            async with services:
                report = await flow.score(
                    runner, services, viewer, asked, options, source=str(questions), on_answer=on_answer
                )
        warn(*dict.fromkeys(warning for answer in answers for warning in answer.warnings))
        print_json(report.to_json()) if as_json else _show(report)
        if out:
            write_atomic(out, json.dumps(report.to_json(), indent=2, ensure_ascii=False).encode() + b"\n")
            note(f"Saved to {out}.")
        return 0

    raise typer.Exit(run_command(wiki.workspace, work))


def _show(report: "ScoreReport") -> None:
    for result in report.results:
        style = "red" if not result.found else "yellow" if result.missing else "green"
        say((f"{result.score:4.0%}", style), f"  {one_line(result.id)}  {one_line(result.question, 100)}")
        if result.missing:
            say((f"missing: {one_line('; '.join(result.missing))}", "dim"), indent=6)
    whole = f"{report.full} of {count(len(report.results), 'question')} answered in full"
    say((f"Score {report.score:.0%}", "bold"), f": {whole}.")


def _compare(before: Path, after: Path, as_json: bool) -> None:
    from agentx_core.scoring.files import read_report
    from agentx_core.scoring.marking import compare

    result = compare(read_report(before), read_report(after))
    if result.unmatched:
        warn(f"{count(len(result.unmatched), 'question')} in only one of the reports did not count.")
    if as_json:
        print_json(result.to_json())
        return
    for change in result.changed:
        shift = (
            f"{change.before:4.0%} → {change.after:4.0%}",
            "green" if change.after > change.before else "red",
        )
        say(shift, f"  {one_line(change.id)}  {one_line(change.question, 100)}")
        for label, texts in (("gained", change.gained), ("lost", change.lost)):
            if texts:
                say((f"{label}: {one_line('; '.join(texts))}", "dim"), indent=6)
    say(
        (f"Score {result.before:.0%} → {result.after:.0%}", "bold"),
        f" over {count(result.compared, 'question')}.",
    )
