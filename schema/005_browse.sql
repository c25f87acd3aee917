-- What keeps lists and counts as quick in a large store as in a small one.

-- How many races a project has in each bucket. A bucket is the races that agree in all that a list
-- can filter by, so any such filter is a choice of buckets.
CREATE TABLE race_bucket (
    project INTEGER NOT NULL,
    state TEXT NOT NULL,
    is_accepted INTEGER NOT NULL,
    is_quiet INTEGER NOT NULL,
    kind TEXT NOT NULL,
    race_count INTEGER NOT NULL,
    PRIMARY KEY (project, state, is_accepted, is_quiet, kind)
) STRICT, WITHOUT ROWID;

CREATE TRIGGER race_bucket_enter AFTER INSERT ON race WHEN new.merged_into IS NULL BEGIN
    INSERT INTO race_bucket
    VALUES (new.project, new.state, new.is_accepted, new.is_quiet, new.kind, 1)
    ON CONFLICT DO UPDATE SET race_count = race_count + 1;
END;

CREATE TRIGGER race_bucket_leave AFTER DELETE ON race WHEN old.merged_into IS NULL BEGIN
    UPDATE race_bucket SET race_count = race_count - 1
    WHERE (project, state, is_accepted, is_quiet, kind)
        = (old.project, old.state, old.is_accepted, old.is_quiet, old.kind);
END;

CREATE TRIGGER race_bucket_change AFTER UPDATE OF merged_into, state, is_accepted, is_quiet, kind ON race
WHEN (old.merged_into, old.state, old.is_accepted, old.is_quiet, old.kind)
    IS NOT (new.merged_into, new.state, new.is_accepted, new.is_quiet, new.kind)
BEGIN
    UPDATE race_bucket SET race_count = race_count - 1
    WHERE old.merged_into IS NULL AND (project, state, is_accepted, is_quiet, kind)
        = (old.project, old.state, old.is_accepted, old.is_quiet, old.kind);
    INSERT INTO race_bucket
    SELECT new.project, new.state, new.is_accepted, new.is_quiet, new.kind, 1
    WHERE new.merged_into IS NULL
    ON CONFLICT DO UPDATE SET race_count = race_count + 1;
END;

-- Each bucket in each of a list's orders. The last column is a race's rank: one number that no two
-- races share, so it is also a list's cursor. store/browse_list.c repeats these expressions.
CREATE INDEX race_by_last_seen
ON race (project, state, is_accepted, is_quiet, kind, ((ifnull(last_run, 0) + 1) << 32) - id)
WHERE merged_into IS NULL;
CREATE INDEX race_by_first_seen
ON race (project, state, is_accepted, is_quiet, kind, ((ifnull(first_run, 0) + 1) << 32) - id)
WHERE merged_into IS NULL;
CREATE INDEX race_by_reports
ON race (project, state, is_accepted, is_quiet, kind, ((min(report_count, 1 << 30) + 1) << 32) - id)
WHERE merged_into IS NULL;

CREATE INDEX run_by_branch ON run (project, branch, number);
CREATE INDEX run_by_suite ON run (project, suite, number);
CREATE INDEX run_by_branch_and_suite ON run (project, branch, suite, number);
CREATE INDEX run_by_tree ON run (tree) WHERE NOT is_modified;

CREATE INDEX site_accepted ON site (project) WHERE is_accepted;
