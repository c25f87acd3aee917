-- One row. The policy is stored, so that every server that opens the folder follows the same one.
CREATE TABLE retention (
    keep_days INTEGER NOT NULL, -- In these two, 0 is no limit.
    max_bytes INTEGER NOT NULL,
    is_sweep_due INTEGER NOT NULL -- Samples and sources may be left that nothing needs.
) STRICT;
INSERT INTO retention VALUES (0, 10 << 30, 0);
