-- Uploaded executables, libraries and debug files. The bytes are in DATA/binaries/ID.

-- A build has two rows when its code and its best debug information came in different files.
CREATE TABLE binary (
    id INTEGER PRIMARY KEY AUTOINCREMENT, -- Never reused: answers are cached by the file's name.
    project INTEGER NOT NULL REFERENCES project,
    build_id TEXT NOT NULL,
    name TEXT NOT NULL, -- The base name that the client gave, if any.
    stem TEXT NOT NULL, -- Of the name (symbols/frames.h), for logs without build ids.
    size INTEGER NOT NULL,
    has_code INTEGER NOT NULL,
    detail INTEGER NOT NULL, -- symbols/answer.h.
    problem TEXT NOT NULL, -- Why some or all of it cannot be read.
    failures INTEGER NOT NULL DEFAULT 0, -- How often a worker has died of it.
    used_at INTEGER NOT NULL DEFAULT (unixepoch()) -- When a run last named it, to the hour.
) STRICT;
CREATE INDEX binary_by_build ON binary (project, build_id);
CREATE INDEX binary_by_stem ON binary (project, stem);

-- The runs whose frames a better binary could resolve: the "awaits" of run.modules, each a build
-- id, or a stem after a slash.
CREATE TABLE awaited_binary (
    run INTEGER NOT NULL REFERENCES run ON DELETE CASCADE,
    awaits TEXT NOT NULL,
    project INTEGER NOT NULL,
    PRIMARY KEY (run, awaits)
) STRICT, WITHOUT ROWID;
CREATE INDEX awaited_binary_by_name ON awaited_binary (project, awaits);

CREATE TRIGGER run_awaits AFTER INSERT ON run WHEN instr(new.modules, '"awaits"') BEGIN
    INSERT INTO awaited_binary
    SELECT DISTINCT new.id, value ->> 'awaits', new.project FROM json_each(new.modules)
    WHERE value ->> 'awaits' IS NOT NULL;
END;

CREATE TRIGGER run_awaits_again AFTER UPDATE OF modules ON run BEGIN
    DELETE FROM awaited_binary WHERE run = new.id;
    INSERT INTO awaited_binary
    SELECT DISTINCT new.id, value ->> 'awaits', new.project FROM json_each(new.modules)
    WHERE value ->> 'awaits' IS NOT NULL;
END;
