-- One row for each question that got no full answer when it was last asked. Wordings with the same terms are one.
WITH asked AS (
    SELECT
        *,
        max(started_at) FILTER (gap_reason IS NULL)
            OVER (PARTITION BY wiki, terms) AS answered_at
    FROM queries
    WHERE confidence IS NOT NULL
)
SELECT
    arg_max(question, started_at) AS question,  -- The last wording.
    count(*) AS times,  -- How often it was asked since it was last answered.
    list_sort(list_distinct(list(coalesce(agent_id, asker)))) AS askers,  -- The agents that asked, or person or guest.
    min(started_at) AS first_asked,  -- The first of those times, in UTC.
    max(started_at) AS last_asked,  -- The last, in UTC.
    arg_max(confidence, started_at) AS confidence,  -- That of the last answer.
    arg_max(gaps, started_at) AS gaps,  -- The parts that nothing answered.
    wiki,  -- The folder of pages.
    terms,  -- Its words that carry meaning, stemmed and sorted.
    arg_max(gap_reason, started_at) AS reason  -- Why the last answer counts as a gap: wrong, unanswered, weak or partial.
FROM asked
WHERE answered_at IS NULL OR started_at > answered_at
GROUP BY wiki, terms
