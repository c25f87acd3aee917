// The runs of one suite on one branch, and how often each race shows or is missed in them.
#pragma once

#include "server/database/db.h"

struct series {
    int64_t id;
    int64_t rounds, rounds_before_tip;
    int64_t tip_run; // 0 before its first run.
};

// Adds it if it is missing.
struct series series_ensure(struct db *db, int64_t project, struct str suite, struct str branch,
                            bool is_baseline);
void series_save(struct db *db, const struct series *series);
// Whether a baseline run of the series was of this commit.
bool series_has_commit(struct db *db, int64_t project, int64_t series, struct str commit);

void series_add_hit(struct db *db, int64_t series, int64_t race, int64_t run, int64_t rounds,
                    int64_t rounds_before);

// Starts counting misses for the open races that have `path` in their stacks.
void series_note_change(struct db *db, int64_t project, const struct series *series,
                        struct str path, struct str commit);
// The commits since which misses of the race are being counted, in any series.
str_vec race_changes(struct db *db, struct arena *arena, int64_t race);
// The race has shown since `commit`: its misses no longer count.
void race_forget_change(struct db *db, int64_t race, struct str commit);
// Counts a complete run against the races that it missed. `programs` is a JSON array of those that
// ran, and a race of other programs is not missed; if it is empty, all are. Gives the races that
// every series has now missed often enough.
id_vec series_add_misses(struct db *db, struct arena *arena, int64_t series, int64_t rounds,
                         struct str programs);

// The commits at which the branch first showed something.
str_vec branch_showing_commits(struct db *db, struct arena *arena, int64_t project,
                               struct str branch);
void branch_forget_commit(struct db *db, int64_t project, struct str branch, struct str commit);
