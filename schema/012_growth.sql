-- What keeps a project with a long past as quick as a young one.

-- A race's rates are those of the baselines, and of the branches that showed it last.
CREATE INDEX series_of_baseline ON series (project) WHERE is_baseline;
CREATE INDEX race_series_by_run ON race_series (race, last_run);
