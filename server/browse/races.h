// Reads one race and what belongs to it, for showing. Results live in the arena that is passed,
// and a row that is not there reads as zeroes.
#pragma once

#include "server/database/db.h"

struct shown_race {
    int64_t id;
    struct str name, kind, title, state, ignore_reason, fixed_commit;
    bool is_accepted, is_quiet, is_regressed;
    int64_t ignored_until, report_count, first_run, last_run;
};

struct shown_site {
    int64_t id, tree;
    struct str function, library, path, file_hash;
    struct str expression, data;
    uint32_t line, column;
    bool is_accepted, is_split, is_vague, is_approximate;
};

struct shown_pair {
    int64_t id, sample, report_count, ignored_until;
    id_vec sites;
    bool is_accepted;
};

struct shown_rate {
    struct str suite, branch;
    int64_t hits, rounds, provoked_hits;
};

struct shown_decision {
    struct str action, actor, commit, note;
    int64_t at, until;
    int64_t run; // The row of the run that found the race regressed, or 0.
};

// How many of a race's reports a run had.
struct run_share {
    int64_t run, report_count;
};

typedef VEC(struct shown_site) shown_site_vec;
typedef VEC(struct shown_pair) shown_pair_vec;
typedef VEC(struct shown_rate) shown_rate_vec;
typedef VEC(struct shown_decision) shown_decision_vec;
typedef VEC(struct run_share) run_share_vec;

// The rows of up to two races whose id is, or else starts with, `name`. Merged races give their
// survivor.
id_vec browse_races_named(struct db *db, struct arena *arena, int64_t project, struct str name);
// A merged race gives its survivor.
struct shown_race browse_race(struct db *db, struct arena *arena, int64_t race);

// The oldest first.
shown_site_vec browse_sites(struct db *db, struct arena *arena, int64_t race);
// Those with the most reports first. Links have none, and are left out.
shown_pair_vec browse_pairs(struct db *db, struct arena *arena, int64_t race);
struct shown_pair browse_pair(struct db *db, struct arena *arena, int64_t pair);

// Baselines first, then the series that showed it last. Without any, the baseline file's rate.
shown_rate_vec browse_rates(struct db *db, struct arena *arena, int64_t race, size_t limit);
// The newest runs that showed it, from the row `first_run` on. Repeats are among them.
run_share_vec browse_shares(struct db *db, struct arena *arena, int64_t race, int64_t first_run,
                            size_t limit);
// The oldest first.
shown_decision_vec browse_history(struct db *db, struct arena *arena, int64_t race);
str_vec browse_programs(struct db *db, struct arena *arena, int64_t race);
// The ids of the races that were merged into it.
str_vec browse_merged(struct db *db, struct arena *arena, int64_t race);
