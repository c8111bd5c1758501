-- Those that most lately did a task or asked a question.
SELECT agent_id
FROM (SELECT agent_id, started_at FROM tasks UNION ALL SELECT agent_id, started_at FROM queries)
WHERE agent_id = coalesce($agent, agent_id)
GROUP BY agent_id
ORDER BY max(started_at) DESC
LIMIT 200
