-- What keeps a project with a long past as quick as a young one.

-- A race's rates are those of the baselines, and of the branches that showed it last.
CREATE INDEX series_of_baseline ON series (project) WHERE is_baseline;
CREATE INDEX race_series_by_run ON race_series (race, last_run);

-- What lets retention remove old runs. To delete a row, SQLite looks for those that refer to it.
CREATE INDEX run_by_original ON run (repeat_of) WHERE repeat_of IS NOT NULL;
CREATE INDEX run_by_series ON run (series);
CREATE INDEX sample_by_run ON sample (run);
ALTER TABLE site_at ADD COLUMN run INTEGER NOT NULL DEFAULT 0; -- The newest when it was noted.
