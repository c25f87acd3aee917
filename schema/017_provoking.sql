-- Empty if nothing in the run was provoked. Otherwise JSON: the programs that were left alone.
ALTER TABLE run ADD COLUMN unprovoked TEXT NOT NULL DEFAULT '';

-- Those of `hits` that provoking may have brought out.
ALTER TABLE race_series ADD COLUMN provoked_hits INTEGER NOT NULL DEFAULT 0;
