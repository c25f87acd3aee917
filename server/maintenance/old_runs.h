// Removes the oldest runs whose logs have gone, when the folder has no room for them.
//
// A run stays if a later verdict could depend on it, or if a race that stays points to it. A race
// goes with the last of its runs, unless a baseline has shown it or a person has acted on it.
// Call these inside a write transaction.
#pragma once

#include "server/database/db.h"

struct old_runs {
    int64_t last_seen; // The row up to which runs have been considered. Start at 0.
    int64_t removed_runs, removed_races;
};

// Takes the next batch. False if there is none.
bool old_runs_remove_some(struct db *db, struct old_runs *progress);
// Removes the commits that no run, fix or showing that is left has in its history.
void old_runs_remove_commits(struct db *db, int64_t project);

// For another choice of runs and races: the first empties the temporary tables old_run and
// old_race, and the second removes those whose ids are in them.
void old_runs_begin_choice(struct db *db);
void old_runs_remove_chosen(struct db *db);
