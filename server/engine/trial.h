// Judges an upload against the store, and against its baseline file if it has one. Writes nothing.
#pragma once

#include "server/engine/analysis.h"
#include "server/engine/checkout.h"
#include "server/store/store.h"

struct trial {
    struct db *db;
    int64_t project; // 0 if it does not exist yet.
    const struct envelope *envelope;
    struct checkout checkout;
    struct str base;
    bool is_baseline;
    struct rules rules; // The store's.
    struct gate gate;
    struct analysis analysis;
    struct grouping grouping;    // The store's book, with the verdicts that count.
    struct ruling *file_rulings; // NULL without a baseline file.
    bool has_failed;
};

// Does all that needs no write transaction, so that other uploads need not wait for it.
// `*trial` lives in `arena` and must stay where it is.
MUST_USE bool trial_prepare(struct trial *trial, struct arena *arena, struct store *store,
                            const struct upload *upload, struct error *err);
// `tree_id` is 0 if the tree is not stored.
void trial_hold(struct trial *trial, struct db *db, int64_t project, int64_t tree_id);

// Whether the run's commit has `commit` in its history, as far as the gate must assume.
bool trial_contains(const struct trial *trial, struct str commit);
