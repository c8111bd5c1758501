"""`agentx wiki questions` and `agentx wiki answer`."""

from enum import StrEnum
from typing import Annotated

import typer

from agentx_app.cli.options import Cwd, DecidedBy, Dir, Json, Reason, own_wiki_at
from agentx_app.cli.terminal import note, print_json, say
from agentx_core.errors import UsageError
from agentx_core.text import one_line


class Status(StrEnum):
    open = "open"
    answered = "answered"
    dismissed = "dismissed"
    all = "all"


def questions(
    status: Annotated[Status, typer.Option(help="Which questions to list.")] = Status.open,
    as_json: Json = False,
    dir: Dir = None,
    cwd: Cwd = None,
) -> None:
    """List the questions for a person, such as two values that disagree."""
    from agentx_core.facts.questions import questions_shown
    from agentx_core.facts.screening import screened
    from agentx_core.facts.wording import when

    stored = questions_shown(own_wiki_at(cwd, dir))
    listed = [screened(item) for item in stored if status in (Status.all, item.status)]
    if as_json:
        return print_json([item.to_json() for item in listed])
    if not listed:
        say("No question has been asked." if status == Status.all else f"No question is {status}.")
    for item in listed:
        say((one_line(item.id), "cyan"), (f"  {one_line(item.kind)}  ", "yellow"), one_line(item.question))
        details = f"asked {when(item.asked)}" + (f" for {item.agent_id}" if item.agent_id else "")
        if item.status != "open":
            by = f" by {item.decided_by}" if item.decided_by else ""
            details += f"; {item.status} {when(item.answered or '')}{by}"
        say((one_line(f"{details}: {item.answer}" if item.answer else details), "dim"), indent=2)
    if any(item.status == "open" for item in listed):
        note("Close one with `agentx wiki answer ID VALUE`, or `agentx wiki answer ID --dismiss`.")
    return None


def answer(
    id: Annotated[str, typer.Argument(help="The question's id, from `agentx wiki questions`.")],
    value: Annotated[str | None, typer.Argument(help="The true value.")] = None,
    dismiss: Annotated[bool, typer.Option("--dismiss", help="Close it and change nothing.")] = False,
    by: DecidedBy = None,
    reason: Reason = None,
    as_json: Json = False,
    dir: Dir = None,
    cwd: Cwd = None,
) -> None:
    """Answer one of the listed questions. In a disagreement, your value becomes the confirmed fact."""
    from agentx_core.facts.deciding import answer_question, dismiss_question
    from agentx_core.facts.review import answered
    from agentx_core.facts.screening import screened
    from agentx_core.review.deciding import decision_by

    wiki = own_wiki_at(cwd, dir)
    decision = decision_by(wiki.workspace, by, reason=reason, text=value)
    if dismiss == (value is not None):
        raise UsageError("A question is closed with either a value or --dismiss.", "Give one of the two.")
    if dismiss:
        question = dismiss_question(wiki, id, decision)
        done = f"Dismissed {question.id}."
    else:
        question, fact = answer_question(wiki, id, decision)
        done = answered(question, fact)
    if as_json:
        print_json(screened(question).to_json())
    else:
        say(done)
