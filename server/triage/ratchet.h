// When a baseline file can drop a race. The rule is the server's (races/absence.h): a file in its
// stacks has changed, and runs since have missed it too often for chance.
#pragma once

#include "server/baseline_file/format.h"
#include "server/source/code.h"
#include "server/store/evidence.h"

struct ratchet {
    struct db *db;
    struct code *code;    // The checkout.
    counted_run_vec runs; // Of its branch.
};

// What a file is to keep of one of the store's races.
evidence_vec ratchet_evidence(struct db *db, struct code *code, int64_t race);

#define RATCHET_NEVER INT64_MAX

// How many more clean rounds would prove the file's race fixed, or RATCHET_NEVER if no number
// would. `stored` are the store's races that stand for it.
int64_t ratchet_rounds_left(const struct ratchet *ratchet, const struct race *listed,
                            const id_vec *stored);
