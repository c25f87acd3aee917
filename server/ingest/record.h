// Stores what a grouped run showed: its sites, samples and hits.
#pragma once

#include "server/ingest/analysis.h"
#include "server/store/graph_load.h"
#include "server/store/runs.h"
#include "server/upload/envelope.h"

struct recording {
    struct db *db;
    const struct analysis *analysis;
    const struct grouping *grouping; // After group_findings.
    const program_vec *programs;
    struct graph_saving saving;
    bool renews_samples; // The run is an old one, whose frames may have gained symbols.
    int64_t *samples;    // By finding; record_graph fills it.
};

// Saves the graph, with a sample for each pair whose stored one is of other code.
void record_graph(struct recording *recording);
// Stores the hits of `run`. `verdicts` has one for each report; NULL means those of the rulings.
hit_vec record_hits(const struct recording *recording, int64_t run, const struct verdict *verdicts);
