-- A list of races is one query, and the search index holds every race at once.

DROP TRIGGER race_bucket_leave;
DROP TRIGGER race_bucket_change;
DROP TABLE race_bucket;
DROP INDEX race_regressed;

DROP INDEX race_by_last_seen;
CREATE INDEX race_by_last_seen ON race (project, ((ifnull(last_run, 0) + 1) << 32) - id DESC)
WHERE merged_into IS NULL;
DROP INDEX race_by_first_seen;
CREATE INDEX race_by_first_seen ON race (project, ((ifnull(first_run, 0) + 1) << 32) - id DESC)
WHERE merged_into IS NULL;
DROP INDEX race_by_reports;
CREATE INDEX race_by_reports ON race (project, ((min(report_count, 1 << 30) + 1) << 32) - id DESC)
WHERE merged_into IS NULL;

INSERT INTO race_search (rowid, text)
SELECT race, text FROM race_text WHERE race > (SELECT last_race FROM race_indexed);
DROP TRIGGER race_text_change;
DROP TRIGGER race_text_leave;
DROP TABLE race_indexed;

CREATE TRIGGER race_text_change AFTER UPDATE ON race_text BEGIN
    INSERT INTO race_search (race_search, rowid, text) VALUES ('delete', old.race, old.text);
    INSERT INTO race_search (rowid, text) VALUES (new.race, new.text);
END;

CREATE TRIGGER race_text_leave AFTER DELETE ON race_text BEGIN
    INSERT INTO race_search (race_search, rowid, text) VALUES ('delete', old.race, old.text);
END;
