"""What counts as a question. It is checked before anything slow is loaded."""

from agentx_core.errors import UsageError
from agentx_core.secrets import mask
from agentx_core.text import one_line

MAX_QUESTION_CHARS = 2000
MAX_ANSWER_CHARS = 2500


def checked_question(question: str) -> str:
    """The question on one line, with any secret in it masked."""
    if len(question) > MAX_QUESTION_CHARS:
        raise UsageError(
            f"The question has {len(question):,} characters, and the limit is {MAX_QUESTION_CHARS:,}.",
            "Shorten it, or ask its parts one by one.",
        )
    if not (text := one_line(question)):
        raise UsageError("The question is empty.", 'Ask one in quotes, such as "When do releases go out?".')
    return mask(text)
