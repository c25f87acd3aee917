-- What makes thousands of races cheaper to store, to merge and to list.

-- The races of one run have falling ranks, so in this order each goes after the one before.
DROP INDEX race_by_last_seen;
CREATE INDEX race_by_last_seen
ON race (project, state, is_accepted, is_quiet, kind, ((ifnull(last_run, 0) + 1) << 32) - id DESC)
WHERE merged_into IS NULL;
DROP INDEX race_by_first_seen;
CREATE INDEX race_by_first_seen
ON race (project, state, is_accepted, is_quiet, kind, ((ifnull(first_run, 0) + 1) << 32) - id DESC)
WHERE merged_into IS NULL;
DROP INDEX race_by_reports;
CREATE INDEX race_by_reports
ON race (project, state, is_accepted, is_quiet, kind, ((min(report_count, 1 << 30) + 1) << 32) - id DESC)
WHERE merged_into IS NULL;

-- The search tests each race that this index gives it, so the index needs no positions.
ALTER TABLE race_search RENAME TO old_search;
CREATE VIRTUAL TABLE race_search USING fts5(text, tokenize = 'trigram', columnsize = 0, detail = none);
INSERT INTO race_search (rowid, text) SELECT rowid, text FROM old_search;
DROP TABLE old_search;

-- Merging asks whether a race has such a site, once for each race that it absorbs.
CREATE INDEX site_decided ON site (race) WHERE is_accepted OR ignored_until;

-- A list counts each race's recent reports from this alone.
DROP INDEX hit_by_race;
CREATE INDEX hit_by_race ON hit (race, run, number, report_count);
