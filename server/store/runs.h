// Writes a run and its hits, and answers what judging asks about earlier runs.
#pragma once

#include "server/database/db.h"
#include "server/races/verdict.h"

// The columns of the table `run` that are known before its reports are grouped.
struct new_run {
    int64_t project, series, repeat_of, tree;
    struct str key, suite, branch, commit, base, command, job_url;
    bool is_baseline, is_pull_request, is_modified, is_complete, used_baseline_file;
    const char *verdict;
    int exit_status;
    uint32_t rounds;
    int64_t counted_rounds, rounds_before;
    size_t report_count;
    struct str problems, programs, modules; // JSON.
    struct str unprovoked;
};

struct hit {
    int64_t pair, race, site, sample;
    struct verdict verdict;
    size_t report_count;
    uint32_t race_rounds;
};

typedef VEC(struct hit) hit_vec;

int64_t run_insert(struct db *db, const struct new_run *run);
// Replaces the run's hits and counts its races. `reports` is the column of that name.
void run_put_hits(struct db *db, int64_t run, const hit_vec *hits, struct str reports);
void run_finish(struct db *db, int64_t run, struct str verdicts_digest, struct str warnings);
// True if they differ from those that it had.
bool run_set_modules(struct db *db, int64_t run, struct str modules);

// The first run with this key, or 0.
int64_t run_by_key(struct db *db, int64_t project, struct str key);
// The last run with this key, if it has this judgement and is not `except`; else 0.
int64_t run_judged_alike(struct db *db, int64_t project, struct str key, struct str verdicts_digest,
                         int64_t except);
// The last run of `branch`, or of the project if the branch is empty or has none; 0 without runs.
int64_t run_last(struct db *db, int64_t project, struct str branch);
int64_t run_by_number(struct db *db, int64_t project, int64_t number);
int64_t run_tree(struct db *db, int64_t run);
// How often the code of this run has been run in all.
int64_t run_rounds_of_code(struct db *db, int64_t run);
// The project's runs that still have their logs, newest first.
id_vec runs_with_logs(struct db *db, struct arena *arena, int64_t project);

// The baseline whose races were known to the run; empty if it was of that branch, or of no commit.
struct str run_seen_baseline(struct db *db, struct arena *arena, int64_t run);

// What code a run was of.
struct run_code {
    int64_t run, tree;
    struct str commit;
    bool is_complete, used_baseline_file;
};

typedef VEC(struct run_code) run_code_vec;

// Zeroed if there is no such run.
struct run_code run_code_of(struct db *db, struct arena *arena, int64_t run);
// A run of the unmodified commit that has a tree, or 0.
int64_t run_at_commit(struct db *db, int64_t project, struct str commit);

// What regrouping needs of a stored run.
struct stored_run {
    int64_t tree;
    struct str base, commit, programs, reports;
    bool is_baseline;
    hit_vec hits;
};

struct stored_run run_load(struct db *db, struct arena *arena, int64_t run);
// The run and those that repeat it.
id_vec run_with_repeats(struct db *db, struct arena *arena, int64_t run);

// The tree of a baseline run of `base` at this commit, even a deleted one, or 0.
int64_t baseline_tree_at(struct db *db, int64_t project, struct str base, struct str commit);
// The tree of `tip`, or of a later tip whose run has been deleted.
int64_t baseline_last_tree(struct db *db, int64_t project, struct str base, struct run_code tip);
// The run at the tip of the branch, or 0.
int64_t baseline_tip(struct db *db, int64_t project, struct str base);
void baseline_set_tip(struct db *db, int64_t project, struct str base, int64_t run);
bool baseline_has_commit(struct db *db, int64_t project, struct str base, struct str commit);
// Whether the baseline has had runs of both commits, and first of `commit`.
bool baseline_ran_before(struct db *db, int64_t project, struct str base, struct str commit,
                         struct str other);
// The code at which the branch last passed or a race was last accepted, or 0.
int64_t baseline_passed_tree(struct db *db, int64_t project, struct str base);
