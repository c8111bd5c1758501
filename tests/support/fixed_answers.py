"""Making answers deterministic, to compare them or to test how they are displayed."""

import re

from agentx_models.answers import Claim
from flows import query

NESTED_CODE = "backups:\n  targets:\n    - name: db  # (live) <b>\n\n\t  days: 35"
MARKDOWN_CLAIM = f"""\
Set the retention:

```yaml
{NESTED_CODE}
```

3. First
   - Nested

| Plan | Days |
|---|---|
| Free | 7 |

<script>alert(1)</script> ![logo](https://images.invalid/x.png) [run](javascript:alert(1)) (live)
"""


def mask_answer_ids(text):
    return re.sub(r"\b[0-9a-f]{16}\b", "ANSWER-ID", text)


def override_answer(monkeypatch, match):
    """Give every answer `match` and one claim with `MARKDOWN_CLAIM` as its text."""
    compose = query.compose

    def compose_with_override(*arguments):
        answer = compose(*arguments)
        claim = Claim(text=MARKDOWN_CLAIM, citations=answer.citations[:1])
        return answer.model_copy(update={"match": match, "claims": (claim,)})

    monkeypatch.setattr(query, "compose", compose_with_override)
