-- The database as the migrations in schema/ leave it. scripts/write-schema renews this file and keeps its comments.
-- Times are Unix seconds. A text that is not known is '', and a reference that is not there is NULL.

CREATE TABLE project (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    base TEXT NOT NULL DEFAULT '', -- The branch of its first baseline run.
    repository_url TEXT NOT NULL DEFAULT '',
    accepted_tree INTEGER, -- In content: the code at which a race was last accepted.
    created_at INTEGER NOT NULL DEFAULT (unixepoch()),
    -- The same for the numbers of its runs, which links hold.
    last_deleted_number INTEGER NOT NULL DEFAULT 0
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
-- A race's rates are those of the baselines, and of the branches that showed it last.
CREATE INDEX series_of_baseline ON series (project) WHERE is_baseline;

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
    programs TEXT NOT NULL, -- JSON: upload/envelope.h.
    modules TEXT NOT NULL, -- JSON: symbolize/symbolize.h.
    -- JSON: for each report, in order, its hit's number; negated and less one if it is cut off.
    reports TEXT NOT NULL DEFAULT '[]',
    -- Empty if nothing in the run was provoked. Otherwise JSON: the programs that were left alone.
    unprovoked TEXT NOT NULL DEFAULT '',
    UNIQUE (project, number)
) STRICT;
CREATE INDEX run_by_key ON run (project, key);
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
CREATE INDEX run_by_branch ON run (project, branch, number);
CREATE INDEX run_by_suite ON run (project, suite, number);
CREATE INDEX run_by_branch_and_suite ON run (project, branch, suite, number);
CREATE INDEX run_by_tree ON run (tree) WHERE NOT is_modified;
CREATE INDEX run_by_revision ON run (project, revision);
-- What lets retention remove old runs. To delete a row, SQLite looks for those that refer to it.
CREATE INDEX run_by_original ON run (repeat_of) WHERE repeat_of IS NOT NULL;
CREATE INDEX run_by_series ON run (series);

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
    -- From here to ignore_reason, a summary of its sites' states (races/race_state.h).
    state TEXT NOT NULL DEFAULT 'open' CHECK (state IN ('open', 'fixed', 'ignored')),
    is_accepted INTEGER NOT NULL DEFAULT 0, -- All of its sites and pairs are.
    is_quiet INTEGER NOT NULL DEFAULT 0, -- Open, and missed since its code changed.
    fixed_commit TEXT,
    is_regressed INTEGER NOT NULL DEFAULT 0, -- The baseline has shown it again after its fix.
    ignored_until INTEGER, -- The earliest of its sites', or NULL; 2^63 - 1 is for ever.
    ignore_reason TEXT NOT NULL DEFAULT '',
    is_known INTEGER NOT NULL DEFAULT 0, -- A person or a baseline run has made some of it known.
    report_count INTEGER NOT NULL DEFAULT 0,
    first_run INTEGER REFERENCES run,
    last_run INTEGER REFERENCES run,
    rule_reason TEXT, -- NULL unless a rule ignores all of its reports.
    merged_after INTEGER NOT NULL DEFAULT 0, -- The last decision before it was merged.
    -- The race's lowest rate in the file. 0 rounds if it has none.
    filed_hits INTEGER NOT NULL DEFAULT 0,
    filed_rounds INTEGER NOT NULL DEFAULT 0,
    is_filed_provoked INTEGER NOT NULL DEFAULT 0,
    UNIQUE (project, name)
) STRICT;
CREATE INDEX race_by_merge ON race (merged_into) WHERE merged_into IS NOT NULL;
CREATE INDEX race_by_expiry ON race (ignored_until) WHERE ignored_until IS NOT NULL;
CREATE INDEX race_by_last_seen ON race (project, ((ifnull(last_run, 0) + 1) << 32) - id DESC)
WHERE merged_into IS NULL;
CREATE INDEX race_by_first_seen ON race (project, ((ifnull(first_run, 0) + 1) << 32) - id DESC)
WHERE merged_into IS NULL;
CREATE INDEX race_by_reports ON race (project, ((min(report_count, 1 << 30) + 1) << 32) - id DESC)
WHERE merged_into IS NULL;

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
    is_vague INTEGER NOT NULL, -- The precision (races/graph.h). Unless 0, only the function is known.
    file_hash TEXT NOT NULL, -- The version of the file that the line and anchor are of.
    tree INTEGER, -- In content: the code that they are of.
    definition TEXT NOT NULL, -- These six are the anchor (source/anchor.h).
    tokens_before TEXT NOT NULL,
    tokens TEXT NOT NULL,
    tokens_after TEXT NOT NULL,
    twins TEXT NOT NULL,
    scope TEXT NOT NULL,
    is_split INTEGER NOT NULL DEFAULT 0, -- A person split it off, so it joins no races.
    is_accepted INTEGER NOT NULL DEFAULT 0,
    -- Its access (races/graph.h). With a column of 0 it stands at ThreadSanitizer's line.
    first_column INTEGER NOT NULL DEFAULT 0,
    expression TEXT NOT NULL DEFAULT '',
    data TEXT NOT NULL DEFAULT '',
    writes INTEGER NOT NULL DEFAULT 0,
    reported TEXT NOT NULL DEFAULT '',
    data_key TEXT NOT NULL DEFAULT '', -- The anchor's.
    -- The file had the site when it was last mirrored.
    is_mirrored INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX site_by_race ON site (race);
CREATE INDEX site_by_path ON site (project, path, file_hash);
CREATE INDEX site_by_function ON site (project, short_function);
CREATE INDEX site_by_inliner ON site (project, inlined_into) WHERE inlined_into != '';
CREATE INDEX site_accepted ON site (project) WHERE is_accepted;
CREATE INDEX site_mirrored ON site (project) WHERE is_mirrored;

-- Where the matcher found a site in one version of a file. `place` is a digest of path, version
-- and line.
CREATE TABLE site_at (
    place TEXT NOT NULL,
    site INTEGER NOT NULL,
    run INTEGER NOT NULL DEFAULT 0, -- The newest when it was noted.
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
    packed BLOB NOT NULL,
    -- The reports of one run share most of their text, so its later samples are packed with the first
    -- as their dictionary. This is that sample, or NULL for one that stands alone, as a model does.
    model INTEGER
) STRICT;
CREATE INDEX sample_by_run ON sample (run);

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

-- The baseline branches that have shown a pair, and the last commit that did.
CREATE TABLE pair_shown (
    pair INTEGER NOT NULL REFERENCES pair ON DELETE CASCADE,
    branch TEXT NOT NULL,
    revision TEXT NOT NULL,
    tree INTEGER, -- In content: that commit's code.
    tree_before INTEGER, -- In content: the branch's code before it began to show the pair.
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
CREATE INDEX hit_by_race ON hit (race, run, number, report_count);

-- A race's rate in a series is `hits` of `series.rounds - rounds_before`.
CREATE TABLE race_series (
    race INTEGER NOT NULL REFERENCES race,
    series INTEGER NOT NULL REFERENCES series,
    hits INTEGER NOT NULL,
    rounds_before INTEGER NOT NULL,
    last_run INTEGER NOT NULL,
    changed_commit TEXT, -- The likeliest fix since it last showed; NULL while no file in its stacks has changed.
    misses INTEGER NOT NULL DEFAULT 0, -- Complete rounds since then.
    misses_needed INTEGER NOT NULL DEFAULT 0, -- To call it fixed.
    change_weight INTEGER NOT NULL DEFAULT 1, -- races/absence.h.
    -- Those of `hits` that provoking may have brought out.
    provoked_hits INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (race, series)
) STRICT, WITHOUT ROWID;
CREATE INDEX race_series_by_series ON race_series (series, race);
CREATE INDEX race_series_changed ON race_series (series) WHERE changed_commit IS NOT NULL;
CREATE INDEX race_series_by_run ON race_series (race, last_run);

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

-- A race's history. People accept, unaccept, ignore, resolve, reopen, note, merge and split; racebook
-- itself (actor '') records fixed, regressed, reopen and expired.
CREATE TABLE decision (
    id INTEGER PRIMARY KEY,
    race INTEGER NOT NULL REFERENCES race, -- A merged race keeps its own, for a split to give back.
    action TEXT NOT NULL,
    actor TEXT NOT NULL,
    at INTEGER NOT NULL,
    until INTEGER,
    revision TEXT NOT NULL,
    note TEXT NOT NULL,
    copy_of INTEGER -- The original, if it came with a split or a regrouping. A history shows each once.
) STRICT;
CREATE INDEX decision_by_race ON decision (race);

-- A revoked token keeps its row: any row at all closes the server to callers without a token.
CREATE TABLE token (
    id INTEGER PRIMARY KEY AUTOINCREMENT, -- Its id for users too.
    name TEXT NOT NULL,
    scopes INTEGER NOT NULL, -- Bits of store/scope.h.
    selector TEXT NOT NULL UNIQUE, -- The token's start, which finds the row and is no secret.
    hash TEXT NOT NULL, -- Of the whole token.
    created_at INTEGER NOT NULL DEFAULT (unixepoch()),
    revoked_at INTEGER,
    -- Also those that are made later. It then has no row in token_project.
    has_all_projects INTEGER NOT NULL DEFAULT 0,
    -- For a proxy's token, the header that names the person; '' for any other.
    person_header TEXT NOT NULL DEFAULT ''
) STRICT;

-- Anyone may read these.
CREATE TABLE public_project (
    project INTEGER PRIMARY KEY REFERENCES project
) STRICT;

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

-- Where a project's new races are announced.
CREATE TABLE webhook (
    project INTEGER PRIMARY KEY REFERENCES project,
    url TEXT NOT NULL,
    secret TEXT NOT NULL, -- Signs each delivery, so it cannot be stored hashed.
    last_error TEXT NOT NULL DEFAULT '' -- Of the last attempt; '' if it succeeded.
) STRICT;

-- Runs that are still to be announced.
CREATE TABLE webhook_delivery (
    run INTEGER PRIMARY KEY REFERENCES run,
    project INTEGER NOT NULL REFERENCES webhook ON DELETE CASCADE,
    attempts INTEGER NOT NULL DEFAULT 0,
    due_at INTEGER NOT NULL
) STRICT;

-- One row. The policy is stored, so that every server that opens the folder follows the same one.
CREATE TABLE retention (
    keep_days INTEGER NOT NULL, -- In these two, 0 is no limit.
    max_bytes INTEGER NOT NULL,
    is_sweep_due INTEGER NOT NULL -- Samples and sources may be left that nothing needs.
) STRICT;

-- What a search looks in: a race's id, functions and files.
CREATE TABLE race_text (
    race INTEGER PRIMARY KEY,
    text TEXT NOT NULL
) STRICT;
CREATE TRIGGER race_text_change AFTER UPDATE ON race_text BEGIN
    INSERT INTO race_search (race_search, rowid, text) VALUES ('delete', old.race, old.text);
    INSERT INTO race_search (rowid, text) VALUES (new.race, new.text);
END;
CREATE TRIGGER race_text_leave AFTER DELETE ON race_text BEGIN
    INSERT INTO race_search (race_search, rowid, text) VALUES ('delete', old.race, old.text);
END;

-- The search tests each race that this index gives it, so the index needs no positions.
CREATE VIRTUAL TABLE race_search
USING fts5(text, content = '', tokenize = 'trigram', columnsize = 0, detail = none);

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

-- The rest of a site's state; races/state.h explains it. A site about which nothing is decided has no row.
CREATE TABLE site_state (
    site INTEGER NOT NULL REFERENCES site ON DELETE CASCADE,
    is_earlier INTEGER NOT NULL DEFAULT 0, -- The row has the ignore and the fix that the present fix replaced.
    part INTEGER, -- The race that the site was of before a merge.
    accepted_tree INTEGER, -- This and the other trees are in content.
    ignored_until INTEGER NOT NULL,
    ignore_reason TEXT NOT NULL,
    ignored_tree INTEGER,
    is_filed INTEGER NOT NULL DEFAULT 0,
    fix_phase INTEGER NOT NULL,
    fixed_commit TEXT NOT NULL,
    is_undated INTEGER NOT NULL DEFAULT 0,
    racy_tree INTEGER,
    fix_run INTEGER NOT NULL, -- The project's last run when the fix was recorded.
    is_waived INTEGER NOT NULL DEFAULT 0,
    was_accepted INTEGER NOT NULL DEFAULT 0,
    has_returned INTEGER NOT NULL DEFAULT 0,
    copies TEXT NOT NULL DEFAULT '', -- Commits, a line each.
    PRIMARY KEY (site, is_earlier)
) STRICT, WITHOUT ROWID;
CREATE INDEX site_state_fixed ON site_state (fix_phase) WHERE fix_phase != 0;

-- The run of the commit that each baseline branch stands at.
CREATE TABLE baseline (
    project INTEGER NOT NULL REFERENCES project,
    branch TEXT NOT NULL,
    tip_run INTEGER NOT NULL,
    PRIMARY KEY (project, branch)
) STRICT, WITHOUT ROWID;

-- The stacks of a run's tests that crashed or hung. They go when retention takes the run's log.
CREATE TABLE run_dumps (
    run INTEGER PRIMARY KEY REFERENCES log ON DELETE CASCADE,
    dumps TEXT NOT NULL -- JSON: dumps/dumps.h, symbolized as far as the binaries allow.
) STRICT;

CREATE TABLE run_test (
    run INTEGER NOT NULL REFERENCES run ON DELETE CASCADE,
    number INTEGER NOT NULL, -- From 0.
    program TEXT NOT NULL,
    name TEXT NOT NULL, -- The case's. If it was one of several, a line for each.
    told_by TEXT NOT NULL,
    seed TEXT NOT NULL,
    command TEXT NOT NULL,
    -- A rule excused its reports in that run.
    is_excused INTEGER NOT NULL DEFAULT 0,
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
    -- It has shown the pair in a baseline run.
    is_on_baseline INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (pair, program, name)
) STRICT, WITHOUT ROWID;

-- What recent decisions answered, so that a retry changes nothing (store/answers.h).
CREATE TABLE triage_answer (
    request TEXT PRIMARY KEY, -- A digest.
    at INTEGER NOT NULL,
    races TEXT NOT NULL, -- JSON: rows of the race table.
    warnings TEXT NOT NULL -- JSON.
) STRICT;

-- The source files that `racebook symbols --sources` sent for a build. Retention keeps them for as
-- long as the project has a binary of that build.
CREATE TABLE build_sources (
    project INTEGER NOT NULL REFERENCES project ON DELETE CASCADE,
    build_id TEXT NOT NULL,
    tree INTEGER NOT NULL, -- In content: the files that the build names.
    PRIMARY KEY (project, build_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE token_project (
    token INTEGER NOT NULL REFERENCES token,
    project INTEGER NOT NULL REFERENCES project,
    PRIMARY KEY (token, project)
) STRICT, WITHOUT ROWID;

-- Each token that a browser has signed in with. The later sign-in has the larger id.
CREATE TABLE sign_in (
    id INTEGER PRIMARY KEY,
    session TEXT NOT NULL, -- The hash of the browser's cookie.
    token INTEGER NOT NULL REFERENCES token,
    expires_at INTEGER NOT NULL,
    UNIQUE (session, token)
) STRICT;

-- One row: the largest ids that deleted rows had. They are not given out again, as a request that
-- is under way, or a row that stays, may still hold one.
CREATE TABLE last_deleted (
    project INTEGER NOT NULL,
    run INTEGER NOT NULL
) STRICT;

-- What code a baseline had at its deleted runs. Compared with older code in its place, a branch that
-- reverts an edit would seem to change nothing, and its new race could pass as a rare side.
CREATE TABLE deleted_baseline_run (
    project INTEGER NOT NULL REFERENCES project,
    branch TEXT NOT NULL,
    revision TEXT NOT NULL,
    run INTEGER NOT NULL, -- The row that it had.
    tree INTEGER, -- In content. Once retention has taken it, all code counts as changed.
    was_tip INTEGER NOT NULL,
    PRIMARY KEY (project, branch, revision, run)
) STRICT, WITHOUT ROWID;

-- What a project says about names: helpers to `skip`, and libraries to ignore races `inside`.
CREATE TABLE project_rule (
    project INTEGER NOT NULL REFERENCES project,
    type TEXT NOT NULL CHECK (type IN ('skip', 'inside', 'in_test')),
    name TEXT NOT NULL,
    reason TEXT NOT NULL,
    actor TEXT NOT NULL,
    at INTEGER NOT NULL,
    until INTEGER NOT NULL,
    is_filed INTEGER NOT NULL DEFAULT 0, -- A baseline file has been given it.
    PRIMARY KEY (project, type, name)
) STRICT, WITHOUT ROWID;
