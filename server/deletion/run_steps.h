// The steps of deleting a run, in their order.
#pragma once

#include "server/deletion/run.h"

struct run_deletion {
    struct db *db;
    struct arena *arena;
    int64_t now;
    int64_t run, project, series;
    struct str branch;
    bool is_baseline;
    struct deleted_run result;
};

// Each statement takes the run as ?1, or no value at all.
void deletion_run_all(const struct run_deletion *deletion, const char *const *statements,
                      size_t count);

// Takes back what the run told of its baseline, and gives the baseline and the run's series other
// tips.
void deletion_leave_baseline(struct run_deletion *deletion);
void deletion_leave_series(const struct run_deletion *deletion);
// Takes back the regressions that no other run shows.
void deletion_undo_returns(const struct run_deletion *deletion);
// Deletes the pairs and sites that only the run showed. The races that are left with none go into
// old_race, and all whose counts change into the temporary table touched_race.
void deletion_forget(struct run_deletion *deletion);
