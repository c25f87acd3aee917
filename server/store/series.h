// The runs of one suite on one branch, and how often each race shows or is missed in them.
#pragma once

#include "server/database/db.h"
#include "server/races/absence.h"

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

// SQL: whether a run may have provoked the race. `unprovoked` is the run's column of that name.
#define MAY_HAVE_PROVOKED(race, unprovoked)                                                        \
    "CASE " unprovoked                                                                             \
    " WHEN '' THEN 0 WHEN '[]' THEN 1 ELSE EXISTS (SELECT 1 FROM race_program"                     \
    " WHERE race_program.race = " race                                                             \
    " AND program NOT IN (SELECT value FROM json_each(" unprovoked "))) END"

void series_add_hit(struct db *db, int64_t series, int64_t race, int64_t run, int64_t rounds,
                    int64_t rounds_before, struct str unprovoked);
// Whether a run provoked every program that has shown the race.
bool race_was_provoked(struct db *db, int64_t race, struct str unprovoked);

// In the series, of the races that have `path` in their stacks.
absence_vec absences_by_path(struct db *db, struct arena *arena, int64_t project, int64_t series,
                             struct str path);
// Those of the series whose misses count. `programs` is a JSON array of those that ran, and leaves
// out the races of other programs unless it is empty.
absence_vec absences_counted(struct db *db, struct arena *arena, int64_t series,
                             struct str programs);
// In the baseline series of the branch.
absence_vec absences_of_race(struct db *db, struct arena *arena, int64_t race, struct str branch);
void absence_save(struct db *db, const struct absence *absence);
void race_forget_absences(struct db *db, int64_t race);
