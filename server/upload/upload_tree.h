// An upload's tree, from its bundle to the store. It is parsed once for the whole conversation.
#pragma once

#include "server/database/db.h"
#include "server/source/tree.h"

struct upload_tree {
    struct tree *parsed;    // NULL outside a checkout.
    struct split_tree text; // It has parts if the bundle held a long tree whole.
    // The stored tree whose parts were taken on trust, and the others: prefix to hash.
    int64_t trusted;
    struct map checked;
    struct map asked; // A set of hashes.
    bool is_complete;
};

// `root` is the checkout's path. `*tree` lives in `arena`, and must stay where it is.
MUST_USE bool upload_tree_read(struct arena *arena, struct str text, struct str root,
                               struct upload_tree *tree, struct error *err);
// Checks the parts that have come, and adds to `lacking` the hashes to ask for next. A tree is of
// no use without one of its parts, so it fails if one that was asked for has not come.
MUST_USE bool upload_tree_check(struct upload_tree *tree, struct db *db, int64_t project,
                                str_vec *lacking, struct error *err);
// Gives a complete tree's row, or 0 outside a checkout. Call inside a write transaction.
int64_t upload_tree_store(const struct upload_tree *tree, struct db *db, int64_t project);
