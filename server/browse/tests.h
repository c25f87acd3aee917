// Reads the tests that showed a race. Results live in the arena that is passed.
#pragma once

#include "server/database/db.h"
#include "server/races/verdict.h"

struct shown_test {
    struct str program, told_by, seed, command;
    struct str name;    // If it was one of several cases, a line for each.
    enum status status; // In a run, the worst of its reports.
    // A rule excused it in the run. Of all runs: a baseline file's did in the last.
    bool was_excused;
};

typedef VEC(struct shown_test) shown_test_vec;

// Of all runs, the latest first. For runs from before tests were stored, only the program is known.
shown_test_vec browse_tests(struct db *db, struct arena *arena, int64_t race, size_t limit);
// Of one run, those that failed it first.
shown_test_vec browse_run_tests(struct db *db, struct arena *arena, int64_t run, int64_t race,
                                size_t limit);
