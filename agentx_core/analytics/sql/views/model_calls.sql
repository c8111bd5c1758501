-- One row for each call that agentx itself made to a model.
SELECT
    call_id,  -- The call's id.
    started_at,  -- When it began, in UTC.
    query_id,  -- The query that it served. Null for a job, such as wiki summarize.
    agent_id,  -- The agent that it was made for.
    purpose,  -- The step, such as navigator or answer.
    model,  -- The model.
    nullif(input_tokens, 0) AS input_tokens,  -- Tokens sent. Null when the call failed, or the model did not say.
    CASE WHEN input_tokens > 0 OR output_tokens > 0 THEN output_tokens END AS output_tokens,  -- Tokens written, or null likewise.
    cost_usd,  -- The cost in US dollars, where the price is known.
    duration_ms,  -- How long it took, retries included.
    error  -- What it failed with.
FROM raw.model_calls
