-- Tests that race on purpose: a third type of rule, `in_test`.

CREATE TABLE new_project_rule (
    project INTEGER NOT NULL REFERENCES project,
    type TEXT NOT NULL CHECK (type IN ('skip', 'inside', 'in_test')),
    name TEXT NOT NULL,
    reason TEXT NOT NULL,
    actor TEXT NOT NULL,
    at INTEGER NOT NULL,
    until INTEGER NOT NULL,
    is_filed INTEGER NOT NULL DEFAULT 0, -- A baseline file has been given it.
    PRIMARY KEY (project, type, name)
) STRICT, WITHOUT ROWID;
INSERT INTO new_project_rule SELECT * FROM project_rule;
DROP TABLE project_rule;
ALTER TABLE new_project_rule RENAME TO project_rule;

-- A rule excused its reports in that run.
ALTER TABLE run_test ADD COLUMN is_excused INTEGER NOT NULL DEFAULT 0;
-- It has shown the pair in a baseline run.
ALTER TABLE pair_test ADD COLUMN is_on_baseline INTEGER NOT NULL DEFAULT 0;
