// Reads runs for showing. Results live in the arena that is passed, and a row that is not there
// reads as zeroes.
#pragma once

#include "server/database/db.h"
#include "server/races/verdict.h"

// The columns of the run table that are small.
struct shown_run {
    int64_t id, project, number;
    int64_t original; // The run that has the log and the counts: itself, unless it is a repeat.
    struct str verdict, suite, branch, commit, base, command, job_url;
    bool is_baseline, is_modified, is_complete, used_baseline_file;
    int64_t exit_status, rounds, report_count, created_at, tree;
    int64_t race_counts[STATUS_KNOWN + 1];
};

// The run table's columns of JSON.
enum run_column { RUN_PROBLEMS, RUN_WARNINGS, RUN_PROGRAMS, RUN_MODULES, RUN_REPORTS };

struct shown_hit {
    int64_t number, pair, race, site, sample;
    struct verdict verdict;
    int64_t report_count, race_rounds;
};

typedef VEC(struct shown_hit) shown_hit_vec;

struct run_filter {
    struct str branch, suite; // Empty for any.
    int64_t below_number;
    size_t limit;
};

struct shown_run browse_run(struct db *db, struct arena *arena, int64_t run);
struct str browse_run_column(struct db *db, struct arena *arena, int64_t run,
                             enum run_column column);
bool browse_run_has_log(struct db *db, int64_t run);
// The last run of a commit whose files are exactly `tree`, or 0.
int64_t browse_run_of_tree(struct db *db, int64_t tree);

// Rows, the newest first.
id_vec browse_runs(struct db *db, struct arena *arena, int64_t project, struct run_filter filter);
// The last `count` that are not repeats, the oldest first.
id_vec browse_recent_runs(struct db *db, struct arena *arena, int64_t project, size_t count);

// In the order of their numbers. `race` is 0 for all races.
shown_hit_vec browse_run_hits(struct db *db, struct arena *arena, int64_t run, int64_t race);
// The races that failed the run, and whose failing reports nobody has accepted or ignored since.
// `race` is 0 for all races.
id_vec browse_undecided(struct db *db, struct arena *arena, int64_t run, int64_t race, int64_t now);
