"""Reading the questions file and saved reports."""

import re
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from agentx_core.answer.limits import checked_question
from agentx_core.errors import AgentxError
from agentx_core.files import read_text
from agentx_core.jsonfile import parse_json
from agentx_models.scores import ScoreQuestion, ScoreReport

_MAX_BYTES = 20_000_000
_FORM = 'Write each as {"question": "…", "expect": ["…"]}.'


def read_questions(path: Path) -> list[ScoreQuestion]:
    """A JSON array, or one JSON object a line. A question with no id is `q1`, `q2`, … by its place."""
    entries = _entries(read_text(path, _MAX_BYTES), path.name)
    if not isinstance(entries, list) or not entries:
        raise AgentxError(f"{path.name} holds no list of questions.", _FORM)
    questions: dict[str, ScoreQuestion] = {}
    for number, entry in enumerate(entries, 1):
        try:
            question = ScoreQuestion.model_validate(entry)
            checked_question(question.question)
        except ValidationError as error:
            key = next(iter(error.errors()[0]["loc"]), "question")
            raise AgentxError(f'Question {number} in {path.name} has no usable "{key}".', _FORM) from None
        except AgentxError as error:
            raise AgentxError(f"Question {number} in {path.name}: {error.cause}", error.next_step) from None
        name = question.id or f"q{number}"
        if name in questions:
            raise AgentxError(f'{path.name} gives the id "{name}" twice.', "Make each id different.")
        questions[name] = question.model_copy(update={"id": name})
    return list(questions.values())


def _entries(text: str, name: str) -> Any:
    lines = re.split(r"\r\n?|\n", text)
    written = [(number, line) for number, line in enumerate(lines, 1) if line.strip()]
    if written and written[0][1].strip().startswith("{") and written[0][1].strip().endswith("}"):
        return [parse_json(line, name, number) for number, line in written]
    entries = parse_json(text, name)
    return [entries] if isinstance(entries, dict) else entries


def read_report(path: Path) -> ScoreReport:
    try:
        return ScoreReport.model_validate(parse_json(read_text(path, _MAX_BYTES), path.name))
    except ValidationError:
        raise AgentxError(
            f"{path.name} is not a score report.", "Make one with wiki score --out FILE."
        ) from None
