// A race's life on the baseline: its rate, and when it is quiet, fixed or back.
#pragma once

#include "server/ingest/judgement.h"
#include "server/store/runs.h"
#include "server/store/series.h"

struct lifecycle {
    struct judgement *judgement;
    struct series series;
    bool is_repeat;
    bool is_complete;
    bool is_stale; // A baseline run of a commit before the branch's tip.
    int64_t counted_rounds;
};

// Places the run in its series, and notes what has changed since the series' last run.
void lifecycle_begin(struct lifecycle *lifecycle);
// Counts the stored run's hits and misses. `programs` is its column of that name. True if a fixed
// race is back on the baseline for the first time.
bool lifecycle_finish(struct lifecycle *lifecycle, int64_t run, const hit_vec *hits,
                      struct str programs);
