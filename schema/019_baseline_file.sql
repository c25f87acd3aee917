-- A local data folder mirrors its checkout's baseline file.

-- The file had the site when it was last mirrored.
ALTER TABLE site ADD COLUMN is_mirrored INTEGER NOT NULL DEFAULT 0;
CREATE INDEX site_mirrored ON site (project) WHERE is_mirrored;

-- The race's lowest rate in the file. 0 rounds if it has none.
ALTER TABLE race ADD COLUMN filed_hits INTEGER NOT NULL DEFAULT 0;
ALTER TABLE race ADD COLUMN filed_rounds INTEGER NOT NULL DEFAULT 0;
ALTER TABLE race ADD COLUMN is_filed_provoked INTEGER NOT NULL DEFAULT 0;
