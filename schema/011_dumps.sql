-- The stacks of a run's tests that crashed or hung. They go when retention takes the run's log.
CREATE TABLE run_dumps (
    run INTEGER PRIMARY KEY REFERENCES log ON DELETE CASCADE,
    dumps TEXT NOT NULL -- JSON: dumps/dumps.h, symbolized as far as the binaries allow.
) STRICT;
