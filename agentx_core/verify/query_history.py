"""The stale lines that queries met."""

import time
from typing import NamedTuple

from agentx_core.analytics.queries import stale_lines_met, wiki_name
from agentx_core.wiki.folder import Wiki

_DAYS = 30
_REPOSITORIES = """
SELECT met.page AS page, list(DISTINCT repo ORDER BY repo) AS repos
FROM (
    SELECT query_id, unnest(stale) AS met
    FROM queries
    WHERE wiki = $wiki AND started_at >= epoch_ms($since::BIGINT)
)
JOIN live_reads USING (query_id)
WHERE status = 'ok' AND repo IS NOT NULL
GROUP BY ALL
"""


class Met(NamedTuple):
    lines: frozenset[tuple[str, int]] = frozenset()
    repositories: dict[str, list[str]] | None = None
    """By page key: those that such queries read. A question may name one that its page does not."""


def met_by_queries(wiki: Wiki, *, several_repositories: bool) -> Met:
    since = int((time.time() - _DAYS * 86_400) * 1000)
    lines = frozenset(stale_lines_met(wiki, since))
    if not (lines and several_repositories):
        return Met(lines)
    from agentx_core.analytics.connection import connect, fetch

    with connect(wiki.workspace) as connection:
        rows = fetch(connection, _REPOSITORIES, {"wiki": wiki_name(wiki), "since": since})
    return Met(lines, {row["page"]: [" ; ".join(row["repos"])] for row in rows})
