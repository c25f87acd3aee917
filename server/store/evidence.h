// What the store's runs say about how often a race shows.
#pragma once

#include "server/database/db.h"
#include "server/races/evidence.h"

// One for each suite that has shown it, without the files.
evidence_vec race_evidence(struct db *db, struct arena *arena, int64_t race);

struct counted_run {
    int64_t id, tree, rounds; // No rounds if it proves nothing.
    struct str suite;
    bool is_provoked;
};

typedef VEC(struct counted_run) counted_run_vec;

// The branch's latest runs, the newest first.
counted_run_vec runs_counted(struct db *db, struct arena *arena, int64_t project,
                             struct str branch);
bool run_shows_race(struct db *db, int64_t run, int64_t race);
// Also true for a log that names no programs.
bool run_ran_program(struct db *db, int64_t run, struct str program);
// Whether a run that was provoked did not provoke this program.
bool run_left_alone(struct db *db, int64_t run, struct str program);
