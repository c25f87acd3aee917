-- A search looks in titles too.
UPDATE race_text SET text = text || char(10) || (SELECT title FROM race WHERE id = race_text.race)
WHERE race IN (SELECT id FROM race);

CREATE INDEX race_regressed ON race (project) WHERE is_regressed;

-- What recent decisions answered, so that a retry changes nothing (store/answers.h).
CREATE TABLE triage_answer (
    request TEXT PRIMARY KEY, -- A digest.
    at INTEGER NOT NULL,
    races TEXT NOT NULL, -- JSON: rows of the race table.
    warnings TEXT NOT NULL -- JSON.
) STRICT;
