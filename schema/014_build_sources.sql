-- The source files that `racebook symbols --sources` sent for a build. Retention keeps them for as
-- long as the project has a binary of that build.
CREATE TABLE build_sources (
    project INTEGER NOT NULL REFERENCES project ON DELETE CASCADE,
    build_id TEXT NOT NULL,
    tree INTEGER NOT NULL, -- In content: the files that the build names.
    PRIMARY KEY (project, build_id)
) STRICT, WITHOUT ROWID;
