// What a run means for the races' lives: its place on its branch, their rates, and the events
// (races/state.h) that it causes.
#pragma once

#include "server/ingest/judgement.h"
#include "server/store/runs.h"
#include "server/store/series.h"

struct lifecycle {
    struct judgement *judgement;
    struct series series;
    bool is_repeat;
    bool is_complete;
    bool is_stale;         // A baseline run of a commit before the last of its series.
    bool is_tip;           // A baseline run of the commit that the branch stands at.
    bool is_rewritten;     // A baseline run whose history lacks the last commit of its series.
    struct str unprovoked; // The run's column of that name.
    int64_t counted_rounds;
    int64_t tree_before; // The code that the run's branch had before, or 0.
    str_vec changes;     // The paths that differ from it.
};

// Places the run in its series, and notes what has changed since the series' last run.
void lifecycle_begin(struct lifecycle *lifecycle);
// Notes that the baseline shows the pair.
void lifecycle_show(const struct lifecycle *lifecycle, struct pair *pair);
// Counts the stored run's hits and misses, and applies what follows to the graph. `programs` is the
// run's column of that name. True if a fixed race is back on the baseline for the first time.
bool lifecycle_finish(struct lifecycle *lifecycle, int64_t run, const hit_vec *hits,
                      struct str programs);
