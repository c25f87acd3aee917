// When a race that no longer shows can be called fixed. No I/O and no clock.
#pragma once

#include "common/arena.h"

// How likely a change is to be the fix. The numbers are stored.
enum change_weight {
    CHANGE_OF_LAYOUT, // Comments and blanks.
    CHANGE_IN_STACKS,
    CHANGE_IN_FUNCTION,
    CHANGE_OF_SITE, // Its code is gone.
};

// A race in one series of runs.
struct absence {
    int64_t race, series;
    int64_t hits, rounds; // Its rate.
    // A file in its stacks has changed since it last showed, so its misses count.
    bool is_counted;
    struct str commit; // Of the change that is likeliest to be the fix.
    enum change_weight weight;
    int64_t misses, misses_needed;
    int64_t last_run_at; // The series' own.
    int64_t provoked_hits;
};

typedef VEC(struct absence) absence_vec;

// How many runs in a row must miss a race that showed in `hits` of `runs` before chance is an
// unlikely reason: under one in a thousand.
int64_t absence_misses_needed(int64_t hits, int64_t runs);

void absence_note_change(struct absence *absence, struct str commit, enum change_weight weight);
// Counts rounds that did not show the race. False if they prove nothing, because they were not
// provoked and it has shown only in rounds that were.
bool absence_add_misses(struct absence *absence, int64_t rounds, bool are_provoked);
// Whether each of the race's series on one baseline has missed it often enough.
bool absences_prove_fix(const absence_vec *absences, int64_t now);
