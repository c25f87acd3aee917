-- The reports of one run share most of their text, so its later samples are packed with the first
-- as their dictionary. This is that sample, or NULL for one that stands alone, as a model does.
ALTER TABLE sample ADD COLUMN model INTEGER;
