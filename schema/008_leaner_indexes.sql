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

-- Whoever adds races counts them into their buckets, all at once.
DROP TRIGGER race_bucket_enter;

-- What a search looks in: a race's id, functions and files.
CREATE TABLE race_text (
    race INTEGER PRIMARY KEY,
    text TEXT NOT NULL
) STRICT;
INSERT INTO race_text SELECT rowid, text FROM race_search;
DROP TABLE race_search;

-- The search tests each race that this index gives it, so the index needs no positions.
CREATE VIRTUAL TABLE race_search
USING fts5(text, content = '', tokenize = 'trigram', columnsize = 0, detail = none);
INSERT INTO race_search (rowid, text) SELECT race, text FROM race_text;

-- One row. Later races are not in the index yet (store/search_index.h).
CREATE TABLE race_indexed (last_race INTEGER NOT NULL) STRICT;
INSERT INTO race_indexed SELECT ifnull(max(race), 0) FROM race_text;

CREATE TRIGGER race_text_change AFTER UPDATE ON race_text
WHEN old.race <= (SELECT last_race FROM race_indexed) BEGIN
    INSERT INTO race_search (race_search, rowid, text) VALUES ('delete', old.race, old.text);
    INSERT INTO race_search (rowid, text) VALUES (new.race, new.text);
END;

CREATE TRIGGER race_text_leave AFTER DELETE ON race_text
WHEN old.race <= (SELECT last_race FROM race_indexed) BEGIN
    INSERT INTO race_search (race_search, rowid, text) VALUES ('delete', old.race, old.text);
END;

-- Merging asks whether a race has such a site, once for each race that it absorbs.
CREATE INDEX site_decided ON site (race) WHERE is_accepted OR ignored_until;

-- A list counts each race's recent reports from this alone.
DROP INDEX hit_by_race;
CREATE INDEX hit_by_race ON hit (race, run, number, report_count);
