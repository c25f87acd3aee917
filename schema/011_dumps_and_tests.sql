-- The stacks of a run's tests that crashed or hung. They go when retention takes the run's log.
CREATE TABLE run_dumps (
    run INTEGER PRIMARY KEY REFERENCES log ON DELETE CASCADE,
    dumps TEXT NOT NULL -- JSON: dumps/dumps.h, symbolized as far as the binaries allow.
) STRICT;

-- The tests that showed each race (common/test.h).

CREATE TABLE run_test (
    run INTEGER NOT NULL REFERENCES run ON DELETE CASCADE,
    number INTEGER NOT NULL, -- From 0.
    program TEXT NOT NULL,
    name TEXT NOT NULL, -- The case's. If it was one of several, a line for each.
    told_by TEXT NOT NULL,
    seed TEXT NOT NULL,
    command TEXT NOT NULL,
    PRIMARY KEY (run, number)
) STRICT, WITHOUT ROWID;

CREATE TABLE hit_test (
    run INTEGER NOT NULL REFERENCES run ON DELETE CASCADE,
    hit INTEGER NOT NULL, -- These two are numbers within the run.
    test INTEGER NOT NULL,
    PRIMARY KEY (run, hit, test)
) STRICT, WITHOUT ROWID;

CREATE TABLE pair_test (
    pair INTEGER NOT NULL REFERENCES pair ON DELETE CASCADE,
    program TEXT NOT NULL,
    name TEXT NOT NULL,
    run INTEGER NOT NULL, -- The last in which it showed the pair. That run may have been deleted.
    test INTEGER NOT NULL,
    PRIMARY KEY (pair, program, name)
) STRICT, WITHOUT ROWID;
