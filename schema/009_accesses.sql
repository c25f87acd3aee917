-- Sites at their true accesses. A site with a column of 0 stands at ThreadSanitizer's line, as all
-- earlier ones do. races/graph.h has the meaning of these.
ALTER TABLE site ADD COLUMN first_column INTEGER NOT NULL DEFAULT 0;
ALTER TABLE site ADD COLUMN expression TEXT NOT NULL DEFAULT '';
ALTER TABLE site ADD COLUMN data TEXT NOT NULL DEFAULT '';
ALTER TABLE site ADD COLUMN writes INTEGER NOT NULL DEFAULT 0;
ALTER TABLE site ADD COLUMN reported TEXT NOT NULL DEFAULT '';
ALTER TABLE site ADD COLUMN data_key TEXT NOT NULL DEFAULT ''; -- The anchor's.

-- The site of each of a sample's stacks, as it was judged (store/sample_sites.h). Samples from
-- before this table have none.
CREATE TABLE sample_site (
    sample INTEGER NOT NULL REFERENCES sample ON DELETE CASCADE,
    section INTEGER NOT NULL, -- In the report, from 0.
    frame INTEGER NOT NULL, -- In the section's stack, from 0.
    site INTEGER NOT NULL,
    placement INTEGER NOT NULL,
    function TEXT NOT NULL,
    path TEXT NOT NULL, -- '' outside the project.
    line INTEGER NOT NULL,
    first_column INTEGER NOT NULL,
    end_line INTEGER NOT NULL,
    end_column INTEGER NOT NULL,
    is_approximate INTEGER NOT NULL,
    expression TEXT NOT NULL,
    data TEXT NOT NULL,
    inlined_symbol TEXT NOT NULL,
    PRIMARY KEY (sample, section)
) STRICT, WITHOUT ROWID;
