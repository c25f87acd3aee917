// Judges an upload against the store, and against its baseline file if it has one. Writes nothing.
#pragma once

#include "server/database/store.h"
#include "server/history/history.h"
#include "server/ingest/analysis.h"
#include "server/upload/checkout.h"

struct judgement {
    struct db *db;
    int64_t project; // 0 if it does not exist yet.
    const struct envelope *envelope;
    struct checkout checkout;
    struct str base;
    bool is_baseline;
    bool is_main_baseline; // Of the project's own base, not of a release branch.
    struct history history;
    struct rules rules;           // The store's.
    const struct rules *in_force; // Those, or the baseline file's.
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
void judge_upload(struct judgement *judgement, struct db *db, int64_t project, int64_t tree_id,
                  int64_t now);

// Whether the run's code has had the site's fix, as far as the gate must assume.
bool judgement_has_fix(struct judgement *judgement, const struct site *site);
// Whether the baseline's history has lost the fix, while its code is still the one that regressed.
bool judgement_is_reworded_regression(struct judgement *judgement, const struct site *site);
// The baseline's code at the nearest commit of the run's history that has had a run, or else at
// its tip.
int64_t judgement_branching_tree(const struct judgement *judgement);
