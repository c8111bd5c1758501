-- One row for each question put to the wiki, by command, HTTP or MCP.
SELECT
    query_id,  -- The query's id, which is also the id of its answer.
    started_at,  -- When it was asked, in UTC.
    wiki,  -- The folder of pages, from the folder with agentx.json if it lies inside.
    asker,  -- person, agent, or guest for a caller with no id.
    agent_id,  -- The agent that asked, or in whose name a person did.
    question,  -- The question. For a follow-up, the standalone question that it was resolved to.
    terms,  -- Its words that carry meaning, stemmed and sorted.
    status,  -- ok, no-candidates, no-catalog, error or cancelled.
    confidence,  -- certain, partial or not-in-wiki.
    mode,  -- model or extractive.
    deep,  -- Whether it was split into parts.
    cited,  -- The pages that the answer cites.
    gaps,  -- The parts of the question that nothing answered.
    stale,  -- The page and line of each statement that a source contradicted.
    reads,  -- Live reads asked for.
    failed_reads,  -- Those that were refused or got no answer.
    duration_ms,  -- How long the answer took.
    input_tokens,  -- Tokens sent to models. Null when they did not say.
    output_tokens,  -- Tokens written by models, or null likewise.
    cost_usd,  -- The cost in US dollars, where the price is known.
    error,  -- Why there is no answer.
    flow_run_id,  -- The Prefect flow run, if one was recorded.
    match,  -- strong, or weak when the passages were only the closest.
    previous_query_id,  -- For a follow-up, the query that it follows.
    verdict AS feedback,  -- right or wrong, as last rated. Null when it was not rated.
    note AS feedback_note,  -- The note given with that rating.
    CASE
        WHEN latest_verdict = 'wrong' THEN 'wrong'
        WHEN confidence = 'not-in-wiki' THEN 'unanswered'
        WHEN latest_verdict = 'right' THEN NULL
        WHEN match = 'weak' THEN 'weak'
        WHEN len(gaps) > 0 THEN 'partial'
    END AS gap_reason  -- wrong, unanswered, weak or partial. Null for a full answer, and for a query that failed.
FROM (
    SELECT
        *,
        -- A rating also holds when the same question is answered again from the same evidence.
        arg_max(verdict, started_at) OVER (PARTITION BY wiki, terms, evidence_hash) AS latest_verdict
    FROM raw.queries
    LEFT JOIN (SELECT query_id, verdict, note FROM raw.feedback) USING (query_id)
)
