-- Decisions and fixes move from races to their sites, and a race's columns only sum them up.
-- docs/schema.sql explains the columns.

CREATE TABLE site_state (
    site INTEGER NOT NULL REFERENCES site ON DELETE CASCADE,
    is_earlier INTEGER NOT NULL DEFAULT 0,
    part INTEGER,
    accepted_tree INTEGER,
    ignored_until INTEGER NOT NULL,
    ignore_reason TEXT NOT NULL,
    ignored_tree INTEGER,
    is_filed INTEGER NOT NULL DEFAULT 0,
    fix_phase INTEGER NOT NULL,
    fixed_commit TEXT NOT NULL,
    is_undated INTEGER NOT NULL DEFAULT 0,
    racy_tree INTEGER,
    fix_run INTEGER NOT NULL,
    is_waived INTEGER NOT NULL DEFAULT 0,
    was_accepted INTEGER NOT NULL DEFAULT 0,
    has_returned INTEGER NOT NULL DEFAULT 0,
    copies TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (site, is_earlier)
) STRICT, WITHOUT ROWID;
CREATE INDEX site_state_fixed ON site_state (fix_phase) WHERE fix_phase != 0;

-- The last run before each fix was recorded.
CREATE TEMP TABLE fix_run AS
SELECT race.id AS race, ifnull((
    SELECT max(run.id) FROM run WHERE run.project = race.project AND run.created_at < (
        SELECT max(at) FROM decision WHERE race = race.id AND action IN ('resolve', 'fixed'))
), 0) AS run
FROM race WHERE fixed_at IS NOT NULL;

INSERT INTO site_state (
    site, accepted_tree, ignored_until, ignore_reason, ignored_tree, fix_phase, fixed_commit,
    racy_tree, fix_run, has_returned
)
SELECT site.id,
    iif(site.is_accepted, race.accepted_tree, NULL),
    site.ignored_until,
    iif(site.ignored_until, race.ignore_reason, ''),
    iif(site.ignored_until, race.accepted_tree, NULL),
    CASE WHEN fixed_at IS NULL THEN 0 WHEN is_regressed THEN 4 ELSE 1 END,
    ifnull(fixed_at, ''),
    (SELECT tree FROM run WHERE id = (
        SELECT max(hit.run) FROM hit WHERE hit.race = race.id AND hit.run <= fix_run.run)),
    ifnull(fix_run.run, 0),
    fixed_at IS NOT NULL AND (is_regressed OR EXISTS (
        SELECT 1 FROM hit WHERE hit.race = race.id AND hit.run > fix_run.run AND status = 1))
FROM site JOIN race ON race.id = site.race LEFT JOIN fix_run ON fix_run.race = race.id
WHERE site.is_accepted OR site.ignored_until OR fixed_at IS NOT NULL;
DROP TABLE fix_run;

DROP INDEX site_decided;
ALTER TABLE site DROP COLUMN ignored_until;

ALTER TABLE race DROP COLUMN accepted_tree;
ALTER TABLE race RENAME COLUMN fixed_at TO fixed_commit;
ALTER TABLE race ADD COLUMN rule_reason TEXT;
ALTER TABLE race ADD COLUMN merged_after INTEGER NOT NULL DEFAULT 0;
UPDATE race SET rule_reason = ignore_reason WHERE state = 'ignored' AND ignored_until IS NULL;
UPDATE race SET fixed_commit = NULL, is_regressed = 0 WHERE ignored_until IS NOT NULL;
-- A merge could leave a race open whose sites are ignored. Expiry finds them through the race.
UPDATE race SET ignored_until = (
    SELECT min(ignored_until) FROM site JOIN site_state ON site_state.site = site.id
    WHERE site.race = race.id AND ignored_until
) WHERE id IN (
    SELECT site.race FROM site_state JOIN site ON site.id = site_state.site WHERE ignored_until
);

ALTER TABLE decision ADD COLUMN copy_of INTEGER;
ALTER TABLE project_rule ADD COLUMN is_filed INTEGER NOT NULL DEFAULT 0;

ALTER TABLE race_series RENAME COLUMN changed_at TO changed_commit;
ALTER TABLE race_series ADD COLUMN change_weight INTEGER NOT NULL DEFAULT 1;

ALTER TABLE pair_shown ADD COLUMN tree INTEGER;
ALTER TABLE pair_shown ADD COLUMN tree_before INTEGER;
UPDATE pair_shown SET tree = (
    SELECT run.tree FROM pair JOIN hit ON hit.race = pair.race AND hit.pair = pair.id
    JOIN run ON run.id = hit.run
    WHERE pair.id = pair_shown.pair AND run.is_baseline AND run.branch = pair_shown.branch
    ORDER BY hit.run DESC LIMIT 1
);

CREATE TABLE baseline (
    project INTEGER NOT NULL REFERENCES project,
    branch TEXT NOT NULL,
    tip_run INTEGER NOT NULL,
    PRIMARY KEY (project, branch)
) STRICT, WITHOUT ROWID;
INSERT INTO baseline
SELECT project, branch, max(tip_run) FROM series WHERE is_baseline AND tip_run IS NOT NULL
GROUP BY project, branch;

DROP INDEX run_by_revision;
CREATE INDEX run_by_revision ON run (project, revision);
