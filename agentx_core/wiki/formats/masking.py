"""Applying the secret screen, whose rules know Markdown's syntax, to the other dialects."""

import re

from agentx_core.secrets import mask
from agentx_models.pages import Dialect

# Markup that can stand between a label and its value. Without it, the text reads as Markdown.
_MARKUP_BY_DIALECT: dict[Dialect, str] = {
    "rst": r"`(?=`)|:[\w-]{1,20}:(?=`)",
    "asciidoc": r"(?<=[\w*_]):(?=:[ \t\n])|`(?=`)|(?<=`)\+|\+(?=`)",
}


def mask_page_text(text: str, dialect: Dialect) -> str:
    """Mask the secrets in `text`. A line whose markup hid one from the screen also loses that markup."""
    masked = mask(text)
    if dialect not in _MARKUP_BY_DIALECT:
        return masked
    normalized = re.sub(_MARKUP_BY_DIALECT[dialect], "", masked)
    if normalized == masked or (remasked := mask(normalized)) == normalized:
        return masked
    versions = zip(*(version.split("\n") for version in (masked, normalized, remasked)), strict=True)
    return "\n".join(line if before == after else after for line, before, after in versions)
