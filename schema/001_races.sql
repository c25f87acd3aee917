-- Projects, runs, races and what people decided. Times are Unix seconds. A text that is not known
-- is '', and a reference that is not there is NULL.

CREATE TABLE project (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    base TEXT NOT NULL DEFAULT '', -- The branch of its first baseline run.
    repository_url TEXT NOT NULL DEFAULT '',
    accepted_tree INTEGER, -- In content: the code at which a race was last accepted.
    created_at INTEGER NOT NULL DEFAULT (unixepoch())
) STRICT;

-- Source files and trees.
CREATE TABLE content (
    id INTEGER PRIMARY KEY AUTOINCREMENT, -- Never reused: retention leaves references behind.
    project INTEGER NOT NULL REFERENCES project,
    hash TEXT NOT NULL,
    created_at INTEGER NOT NULL DEFAULT (unixepoch()),
    packed BLOB NOT NULL, -- One zstd frame.
    UNIQUE (project, hash)
) STRICT;

-- The history as far as runs have shown it. A first commit has the parent ''.
CREATE TABLE ancestry (
    project INTEGER NOT NULL REFERENCES project,
    child TEXT NOT NULL,
    parent TEXT NOT NULL,
    PRIMARY KEY (project, child, parent)
) STRICT, WITHOUT ROWID;

-- The runs of one suite on one branch: what a hit rate is a share of.
CREATE TABLE series (
    id INTEGER PRIMARY KEY,
    project INTEGER NOT NULL REFERENCES project,
    suite TEXT NOT NULL,
    branch TEXT NOT NULL,
    is_baseline INTEGER NOT NULL,
    rounds INTEGER NOT NULL DEFAULT 0, -- Repetitions of the command that count towards rates.
    rounds_before_tip INTEGER NOT NULL DEFAULT 0, -- Of those, before the code last changed.
    tip_run INTEGER, -- The last run that was not of an older commit.
    UNIQUE (project, branch, is_baseline, suite)
) STRICT;

CREATE TABLE run (
    id INTEGER PRIMARY KEY,
    project INTEGER NOT NULL REFERENCES project,
    number INTEGER NOT NULL, -- Its id for users, counted within the project.
    key TEXT NOT NULL,
    -- The same logs again, judged otherwise than before. The first run has the log and the counts.
    repeat_of INTEGER REFERENCES run,
    series INTEGER NOT NULL REFERENCES series,
    suite TEXT NOT NULL,
    branch TEXT NOT NULL,
    revision TEXT NOT NULL, -- The commit; SQL has taken that word.
    base TEXT NOT NULL,
    is_baseline INTEGER NOT NULL,
    is_pull_request INTEGER NOT NULL,
    is_modified INTEGER NOT NULL,
    is_complete INTEGER NOT NULL, -- It can prove absence.
    used_baseline_file INTEGER NOT NULL,
    verdict TEXT NOT NULL CHECK (verdict IN ('pass', 'fail', 'inconclusive')),
    exit_status INTEGER NOT NULL, -- The command's.
    rounds INTEGER NOT NULL,
    counted_rounds INTEGER NOT NULL DEFAULT 0, -- Those of them that count towards rates.
    rounds_before INTEGER NOT NULL DEFAULT 0, -- The series' count before this code.
    judgement TEXT NOT NULL DEFAULT '', -- A digest of the verdicts, to tell a mere retry.
    report_count INTEGER NOT NULL,
    new_count INTEGER NOT NULL DEFAULT 0, -- These four count races.
    regressed_count INTEGER NOT NULL DEFAULT 0,
    ignored_count INTEGER NOT NULL DEFAULT 0,
    known_count INTEGER NOT NULL DEFAULT 0,
    created_at INTEGER NOT NULL,
    tree INTEGER, -- In content.
    command TEXT NOT NULL,
    job_url TEXT NOT NULL,
    problems TEXT NOT NULL, -- JSON: why it proves nothing.
    warnings TEXT NOT NULL, -- JSON.
    programs TEXT NOT NULL, -- JSON: engine/envelope.h.
    modules TEXT NOT NULL, -- JSON: engine/symbolize.h.
    -- JSON: for each report, in order, its hit's number; negated and less one if it is cut off.
    reports TEXT NOT NULL DEFAULT '[]',
    UNIQUE (project, number)
) STRICT;
CREATE INDEX run_by_key ON run (project, key);
CREATE INDEX run_by_revision ON run (project, revision) WHERE is_baseline;

-- A run's logs as one zstd stream of UTF-8 text, in pieces. Retention deletes these rows.
CREATE TABLE log (
    run INTEGER PRIMARY KEY REFERENCES run,
    inputs TEXT NOT NULL -- JSON: [{"name", "program", "round", "size"}], in the stream's order.
) STRICT;
CREATE TABLE log_piece (
    run INTEGER NOT NULL REFERENCES log ON DELETE CASCADE,
    position INTEGER NOT NULL,
    packed BLOB NOT NULL,
    UNIQUE (run, position)
) STRICT;

CREATE TABLE race (
    id INTEGER PRIMARY KEY, -- The smaller is the older.
    project INTEGER NOT NULL REFERENCES project,
    name TEXT NOT NULL, -- Its id for users.
    merged_into INTEGER REFERENCES race, -- Always a race that is not merged itself.
    kind TEXT NOT NULL,
    is_set INTEGER NOT NULL DEFAULT 0, -- Like a deadlock: each pair has sites of its own.
    title TEXT NOT NULL DEFAULT '',
    state TEXT NOT NULL DEFAULT 'open' CHECK (state IN ('open', 'fixed', 'ignored')),
    is_accepted INTEGER NOT NULL DEFAULT 0, -- All of its sites and pairs are.
    is_quiet INTEGER NOT NULL DEFAULT 0, -- Open, and missed since its code changed.
    -- NULL unless it was fixed and not accepted since. '' if the commit is not known.
    fixed_at TEXT,
    is_regressed INTEGER NOT NULL DEFAULT 0, -- The baseline has shown it again after that.
    ignored_until INTEGER, -- NULL unless a person ignored it; 2^63 - 1 is for ever.
    ignore_reason TEXT NOT NULL DEFAULT '',
    is_known INTEGER NOT NULL DEFAULT 0, -- A person or a baseline run has made some of it known.
    accepted_tree INTEGER, -- In content: the code at which it was accepted or ignored.
    report_count INTEGER NOT NULL DEFAULT 0,
    first_run INTEGER REFERENCES run,
    last_run INTEGER REFERENCES run,
    UNIQUE (project, name)
) STRICT;
CREATE INDEX race_by_merge ON race (merged_into) WHERE merged_into IS NOT NULL;
CREATE INDEX race_by_expiry ON race (ignored_until) WHERE ignored_until IS NOT NULL;

-- The row id is the race's. The text is its id, functions and files.
CREATE VIRTUAL TABLE race_search USING fts5(text, tokenize = 'trigram', columnsize = 0);

CREATE TABLE site (
    id INTEGER PRIMARY KEY AUTOINCREMENT, -- Its id for users too, so never reused.
    project INTEGER NOT NULL REFERENCES project,
    race INTEGER NOT NULL REFERENCES race,
    kind TEXT NOT NULL,
    function TEXT NOT NULL, -- Stable (symbols/name.h): show it through name_with_place.
    short_function TEXT NOT NULL, -- Without the library, to find it when there is no source.
    callee TEXT NOT NULL, -- The function that it called to make the access, if any.
    inlined_into TEXT NOT NULL, -- The caller, while it has only been seen inlined there.
    library TEXT NOT NULL, -- Whose it is; '' for the project's own.
    path TEXT NOT NULL,
    line INTEGER NOT NULL, -- 0 if unknown.
    is_vague INTEGER NOT NULL, -- The precision (races/book.h). Unless 0, only the function is known.
    file_hash TEXT NOT NULL, -- The version of the file that the line and anchor are of.
    tree INTEGER, -- In content: the code that they are of.
    definition TEXT NOT NULL, -- These six are the anchor (races/anchor.h).
    tokens_before TEXT NOT NULL,
    tokens TEXT NOT NULL,
    tokens_after TEXT NOT NULL,
    twins TEXT NOT NULL,
    scope TEXT NOT NULL,
    is_split INTEGER NOT NULL DEFAULT 0, -- A person split it off, so it joins no races.
    is_accepted INTEGER NOT NULL DEFAULT 0,
    ignored_until INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX site_by_race ON site (race);
CREATE INDEX site_by_path ON site (project, path, file_hash);
CREATE INDEX site_by_function ON site (project, short_function);
CREATE INDEX site_by_inliner ON site (project, inlined_into) WHERE inlined_into != '';

-- Where the matcher found a site in one version of a file. `place` is a digest of path, version
-- and line.
CREATE TABLE site_at (
    place TEXT NOT NULL,
    site INTEGER NOT NULL,
    PRIMARY KEY (place, site)
) STRICT, WITHOUT ROWID;

CREATE TABLE site_caller (
    site INTEGER NOT NULL REFERENCES site ON DELETE CASCADE,
    function TEXT NOT NULL,
    PRIMARY KEY (site, function)
) STRICT, WITHOUT ROWID;

-- One report, symbolized, as text in TSan's format. It outlives the log.
CREATE TABLE sample (
    id INTEGER PRIMARY KEY AUTOINCREMENT, -- Never reused: retention leaves references behind.
    run INTEGER NOT NULL REFERENCES run, -- Whose tree its lines are of.
    program TEXT NOT NULL,
    packed BLOB NOT NULL
) STRICT;

-- The sites of a report: two that collide, one whose other stack was lost, or a deadlock's set.
-- One without reports is a link: it only says that its sites are one race.
CREATE TABLE pair (
    id INTEGER PRIMARY KEY,
    race INTEGER NOT NULL REFERENCES race,
    sites TEXT NOT NULL, -- JSON: ids, ascending. A site that races with itself stands twice.
    sample INTEGER, -- The one to show.
    sample_key TEXT NOT NULL DEFAULT '', -- A digest of the file versions at its sites.
    report_count INTEGER NOT NULL DEFAULT 0,
    is_accepted INTEGER NOT NULL DEFAULT 0,
    ignored_until INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX pair_by_race ON pair (race);

-- The baseline branches that have shown a pair, and the first commit that did.
CREATE TABLE pair_shown (
    pair INTEGER NOT NULL REFERENCES pair ON DELETE CASCADE,
    branch TEXT NOT NULL,
    revision TEXT NOT NULL,
    PRIMARY KEY (pair, branch)
) STRICT, WITHOUT ROWID;

-- The innermost frames of a pair's reports that were in a dependency; '' where one was not.
CREATE TABLE pair_inside (
    pair INTEGER NOT NULL REFERENCES pair ON DELETE CASCADE,
    first TEXT NOT NULL,
    second TEXT NOT NULL,
    PRIMARY KEY (pair, first, second)
) STRICT, WITHOUT ROWID;

-- The reports of a run that have one pair and one verdict.
CREATE TABLE hit (
    run INTEGER NOT NULL REFERENCES run,
    number INTEGER NOT NULL, -- From 0.
    pair INTEGER NOT NULL,
    race INTEGER NOT NULL, -- The pair's; never a merged one.
    status INTEGER NOT NULL, -- These three are in races/verdict.h.
    reason INTEGER NOT NULL,
    rule INTEGER NOT NULL,
    site INTEGER NOT NULL, -- The one that decided.
    report_count INTEGER NOT NULL,
    race_rounds INTEGER NOT NULL, -- In how many of the run's rounds the race showed.
    sample INTEGER, -- If retention took it, show the pair's.
    PRIMARY KEY (run, number)
) STRICT, WITHOUT ROWID;
CREATE INDEX hit_by_race ON hit (race, run);

-- A race's rate in a series is `hits` of `series.rounds - rounds_before`.
CREATE TABLE race_series (
    race INTEGER NOT NULL REFERENCES race,
    series INTEGER NOT NULL REFERENCES series,
    hits INTEGER NOT NULL,
    rounds_before INTEGER NOT NULL,
    last_run INTEGER NOT NULL,
    changed_at TEXT, -- The commit that changed a file in its stacks since it was last seen.
    misses INTEGER NOT NULL DEFAULT 0, -- Complete rounds since then.
    misses_needed INTEGER NOT NULL DEFAULT 0, -- To call it fixed.
    PRIMARY KEY (race, series)
) STRICT, WITHOUT ROWID;
CREATE INDEX race_series_by_series ON race_series (series, race);
CREATE INDEX race_series_changed ON race_series (series) WHERE changed_at IS NOT NULL;

-- The project's files in a race's stacks.
CREATE TABLE race_file (
    race INTEGER NOT NULL REFERENCES race,
    project INTEGER NOT NULL,
    path TEXT NOT NULL,
    PRIMARY KEY (race, project, path) -- In this order: SQLite 3.40 misjudges the table otherwise.
) STRICT, WITHOUT ROWID;
CREATE INDEX race_file_by_path ON race_file (project, path);

CREATE TABLE race_program (
    race INTEGER NOT NULL REFERENCES race,
    program TEXT NOT NULL,
    PRIMARY KEY (race, program)
) STRICT, WITHOUT ROWID;

-- A race's history. People accept, ignore, resolve, reopen, note, merge and split; racebook itself
-- (actor '') records fixed, regressed, merge, reopen and expired.
CREATE TABLE decision (
    id INTEGER PRIMARY KEY,
    race INTEGER NOT NULL REFERENCES race, -- Never a merged one.
    action TEXT NOT NULL,
    actor TEXT NOT NULL,
    at INTEGER NOT NULL,
    until INTEGER,
    revision TEXT NOT NULL,
    note TEXT NOT NULL
) STRICT;
CREATE INDEX decision_by_race ON decision (race);

-- What a project says about names: helpers to `skip`, and libraries to ignore races `inside`.
CREATE TABLE project_rule (
    project INTEGER NOT NULL REFERENCES project,
    type TEXT NOT NULL CHECK (type IN ('skip', 'inside')),
    name TEXT NOT NULL,
    reason TEXT NOT NULL,
    actor TEXT NOT NULL,
    at INTEGER NOT NULL,
    until INTEGER NOT NULL,
    PRIMARY KEY (project, type, name)
) STRICT, WITHOUT ROWID;
