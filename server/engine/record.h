// Stores what a grouped run showed: its sites, samples and hits.
#pragma once

#include "server/engine/analysis.h"
#include "server/engine/envelope.h"
#include "server/store/runs.h"
#include "server/store/shelf.h"

struct recording {
    struct db *db;
    const struct analysis *analysis;
    const struct grouping *grouping; // After group_findings.
    const program_vec *programs;
    struct shelving shelving;
    bool renews_samples; // The run is an old one, whose frames may have gained symbols.
    int64_t *samples;    // By finding; record_book fills it.
};

// Saves the book, with a sample for each pair whose stored one is of other code.
void record_book(struct recording *recording);
// Stores the hits of `run`. `verdicts` has one for each report; NULL means those of the rulings.
hit_vec record_hits(const struct recording *recording, int64_t run, const struct verdict *verdicts);
