SELECT unnest(gap)
FROM (
    SELECT unnest(from_json($gaps, '[{
        "question": "VARCHAR", "times": "BIGINT", "askers": "VARCHAR[]", "first_asked": "TIMESTAMP",
        "last_asked": "TIMESTAMP", "confidence": "VARCHAR", "gaps": "VARCHAR[]", "wordings": "VARCHAR[]",
        "reason": "VARCHAR", "answer_id": "VARCHAR", "notes": "VARCHAR[]"
    }]')) AS gap
)
