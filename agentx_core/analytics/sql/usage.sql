-- A model call made for a person is not an agent's business, even in that agent's name.
WITH spent AS (
    SELECT
        'tasks' AS kind, agent_id AS agent, model, source AS purpose, started_at,
        status IN ('error', 'timeout') AS failed, success, input_tokens, output_tokens,
        cache_read_tokens, cache_write_tokens, tokens, cost_usd, duration_ms
    FROM tasks
    UNION ALL BY NAME
    SELECT
        'wiki' AS kind, agent_id AS agent, model, purpose, started_at, error IS NOT NULL AS failed,
        input_tokens, output_tokens, input_tokens + output_tokens AS tokens, cost_usd, duration_ms
    FROM model_calls
    WHERE $is_person OR query_id IS NULL OR query_id IN (SELECT query_id FROM queries WHERE asker = 'agent')
)
SELECT
    {by}, kind, count(*) AS runs, count(*) FILTER (failed) AS failed,
    sum(input_tokens)::BIGINT AS input_tokens, sum(output_tokens)::BIGINT AS output_tokens,
    sum(cache_read_tokens)::BIGINT AS cache_read_tokens, sum(cache_write_tokens)::BIGINT AS cache_write_tokens,
    sum(tokens)::BIGINT AS tokens, round(sum(cost_usd), 6) AS cost_usd, count(*) - count(cost_usd) AS unpriced,
    sum(duration_ms)::BIGINT AS duration_ms, count(*) FILTER (success IS FALSE AND NOT failed) AS unsolved
FROM (
    SELECT
        *, started_at::DATE AS day, date_trunc('week', started_at)::DATE AS week,
        date_trunc('month', started_at)::DATE AS month
    FROM spent
)
WHERE ($since IS NULL OR started_at >= epoch_ms($since::BIGINT)) AND ($agent IS NULL OR agent = $agent)
GROUP BY {by}, kind
ORDER BY {by}, kind
