SELECT task_id FROM raw.tasks
WHERE starts_with(task_id, $start) AND ($agent IS NULL OR agent_id = $agent)
LIMIT 2
