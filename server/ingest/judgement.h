// Judges an upload against the store, and against its baseline file if it has one. Writes nothing.
#pragma once

#include "server/database/store.h"
#include "server/ingest/analysis.h"
#include "server/upload/checkout.h"

struct judgement {
    struct db *db;
    int64_t project; // 0 if it does not exist yet.
    const struct envelope *envelope;
    struct checkout checkout;
    struct str base;
    bool is_baseline;
    struct rules rules; // The store's.
    struct gate gate;
    struct analysis analysis;
    struct grouping grouping;    // The store's graph, with the verdicts that count.
    struct ruling *file_rulings; // NULL without a baseline file.
    bool has_failed;
};

// Does all that needs no write transaction, so that other uploads need not wait for it.
// `*judgement` lives in `arena` and must stay where it is.
MUST_USE bool judgement_prepare(struct judgement *judgement, struct arena *arena,
                                struct store *store, const struct upload *upload,
                                struct error *err);
// `tree_id` is 0 if the tree is not stored.
void judge_upload(struct judgement *judgement, struct db *db, int64_t project, int64_t tree_id);

// Whether the run's commit has `commit` in its history, as far as the gate must assume.
bool judgement_contains(const struct judgement *judgement, struct str commit);
