"""`wiki eval`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from agentx_app.cli.local_models import update_vectors
from agentx_app.cli.options import Agent, Corpus, Cwd, Dir, Json, Private, current_index, wiki_at
from agentx_app.cli.terminal import note, print_json, say, warn
from agentx_core.errors import AgentxError
from agentx_core.text import count, one_line

if TYPE_CHECKING:
    from agentx_models.search import Cases, Evaluation


def evaluate(
    cases: Annotated[
        Path | None,
        typer.Option("--cases", help="The questions. By default .agentx/retrieval-cases.json."),
    ] = None,
    dir: Dir = None,
    corpus: Corpus = None,
    agent: Agent = None,
    private: Private = False,
    as_json: Json = False,
    cwd: Cwd = None,
) -> None:
    """Measure how often retrieval finds the right page for your own questions."""
    from agentx_core.query import evaluation
    from agentx_core.search.cases import cases_path, read_cases
    from agentx_core.workspace import open_workspace

    questions = read_cases(cases or cases_path(open_workspace(cwd)))
    wiki, viewer = wiki_at(cwd, dir, corpus, agent, private)
    found = current_index(wiki, viewer)
    update_vectors(found, viewer)
    warnings: list[str] = []
    score = evaluation.evaluate(found, questions, viewer, warnings)
    warn(*dict.fromkeys(warnings))
    for name in evaluation.unanswerable(found, questions, score, viewer):
        warn(f'"{one_line(name, 80)}" expects a page that is not in the wiki. Check its path or title.')
    if as_json:
        print_json(score.to_json())
    else:
        _show(questions, score)
    try:
        note(f"Added to {evaluation.log_score(wiki, score, found.count(wiki.scope(viewer)))}.")
    except (AgentxError, OSError) as error:
        warn(f"The score was not logged: {error}")
    if not score.passed:
        raise AgentxError(
            f"Recall@3 is {score.recall_at_3:.3f}, under the floor of {score.floor:g}.",
            "Give the missed pages the words that people ask with, in their title, aliases or tags.",
        )


def _show(questions: "Cases", score: "Evaluation") -> None:
    for case, result in zip(questions.cases, score.results, strict=True):
        if result.rank is None or result.rank > 3:
            say(
                ("Miss: ", "yellow"),
                one_line(case.query),
                f" ({one_line(case.name)})" if case.name else "",
            )
            expected = ", ".join(case.expected_paths) or f'a title with "{case.expected_title_contains}"'
            say(f"  expected: {one_line(expected)}", f" (rank {result.rank})" if result.rank else "")
            say(f"  found:    {one_line(', '.join(result.paths[:3])) or 'nothing'}")
    say(
        (f"Recall@3 {score.recall_at_3:.3f}", "bold"),
        f", Recall@12 {score.recall_at_12:.3f}, MRR {score.mrr:.3f}",
        f" over {count(len(score.results), 'question')}; median {score.p50_ms:.1f} ms.",
    )
