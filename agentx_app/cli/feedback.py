"""`agentx wiki feedback`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from agentx_app.cli.options import Agent, Corpus, Cwd, Dir, Json, not_together, workspace_at
from agentx_app.cli.terminal import note, print_json, say
from agentx_core.errors import AgentxError, UsageError
from agentx_core.text import count

if TYPE_CHECKING:
    from agentx_core.wiki.folder import Wiki
    from agentx_models.pages import Viewer


def rate_answer(
    answer_id: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="The id that `wiki query` printed.")
    ] = None,
    right: Annotated[bool, typer.Option("--right", help="The answer was right.")] = False,
    wrong: Annotated[bool, typer.Option("--wrong", help="The answer was wrong or missing.")] = False,
    expected_paths: Annotated[
        list[str] | None,
        typer.Option(
            "--expected", metavar="PATH", help="A page that holds the answer. Repeat it for several."
        ),
    ] = None,
    note_text: Annotated[str | None, typer.Option("--note", help="What was right or wrong.")] = None,
    export_path: Annotated[
        Path | None,
        typer.Option("--export", help="Write the rated answers into this cases file for `wiki eval`."),
    ] = None,
    agent: Agent = None,
    private: Annotated[
        bool, typer.Option("--private", help="Include every asker's answers. Refused to agents.")
    ] = False,
    as_json: Json = False,
    dir: Dir = None,
    corpus: Corpus = None,
    cwd: Cwd = None,
) -> None:
    """Rate an answer as right or wrong, or export the ratings as cases for `wiki eval`."""
    from agentx_core.query.feedback import record_feedback
    from agentx_core.wiki.access import viewer_for
    from agentx_core.wiki.folder import open_wiki
    from agentx_models.answers import Feedback

    workspace = workspace_at(cwd)
    viewer = viewer_for(workspace, agent, private=private)
    if export_path:
        if answer_id is not None or right or wrong or expected_paths or note_text:
            raise not_together("--export", "a rating", "Rate the answer first, then export.")
        output_path = Path(os.path.expanduser(export_path))
        return _export_cases(open_wiki(workspace, dir, corpus), viewer, output_path, as_json)
    if right and wrong:
        raise not_together("--right", "--wrong")
    if answer_id is None or not (right or wrong):
        raise UsageError(
            "A rating needs the answer's id and a verdict.",
            "Run `agentx wiki feedback ID --right` or `--wrong`, or give --export FILE.",
        )
    feedback = Feedback(
        verdict="right" if right else "wrong", note=note_text, expected_paths=tuple(expected_paths or ())
    )
    receipt = record_feedback(workspace, viewer, answer_id, feedback)
    if as_json:
        return print_json(receipt.to_json())
    say(f"Recorded answer {receipt.id} as {receipt.verdict}.")
    if wrong and not expected_paths:
        note(
            "`agentx wiki gaps` lists it. If a page holds the answer, add --expected PATH to make it a case."
        )
    return None


def _export_cases(wiki: "Wiki", viewer: "Viewer", output_path: Path, as_json: bool) -> None:
    from agentx_core.query.feedback import build_cases, merge_cases

    export = build_cases(wiki, viewer)
    if not export.cases:
        scope_hint = " Add --private to include every asker's." * (viewer.is_person and not viewer.operator)
        raise AgentxError(
            "No rated answer of yours from this wiki has an expected page, so there is no case to export.",
            f"Rate one with --right, or with --wrong --expected PATH.{scope_hint}",
        )
    merge_cases(output_path, export)
    skipped_count = len(export.skipped_names)
    if as_json:
        print_json({"file": str(output_path), "exported": len(export.cases), "skipped": skipped_count})
    else:
        say(f"Wrote {count(len(export.cases), 'case')} to {output_path}.")
    if skipped_count:
        note(f"Skipped {count(skipped_count, 'rated answer')} with no page given by --expected.")
