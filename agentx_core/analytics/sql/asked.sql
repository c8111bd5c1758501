-- Each set of terms, with its askings since it was last answered.
WITH asked AS (
    SELECT
        *,
        max(started_at) FILTER (gap_reason IS NULL)
            OVER (PARTITION BY terms) AS answered_at
    FROM queries
    WHERE confidence IS NOT NULL AND wiki = $wiki
        AND ($since IS NULL OR started_at >= epoch_ms($since::BIGINT))
        AND ($agent IS NULL OR agent_id = $agent)
        AND ($is_person OR asker = 'agent')
)
SELECT
    terms, answered_at,
    list(
        {
            'at': started_at, 'question': question, 'who': coalesce(agent_id, asker), 'confidence': confidence,
            'gaps': gaps, 'reason': gap_reason, 'id': query_id, 'note': feedback_note
        }
    ) FILTER (answered_at IS NULL OR started_at > answered_at) AS askings
FROM asked
GROUP BY terms, answered_at
ORDER BY len(askings) DESC, terms
