// A log read against its checkout: the step that uploading, previewing and regrouping share.
#pragma once

#include "server/races/group.h"
#include "server/store/db.h"

struct analysis {
    struct arena *arena;
    const struct log *log;
    struct code code;
    const struct origin *origins;
    struct findings findings;
};

// The code of a tree, whose sources are read through `db`. `tree` is NULL outside a checkout.
struct code code_open(struct arena *arena, struct db *db, int64_t project, const struct tree *tree,
                      int64_t tree_id);
// The same for a stored tree, which retention may have taken.
struct code code_open_stored(struct arena *arena, struct db *db, int64_t project, int64_t tree_id);

// Finds the log's places, which needs no database. `skips` names the helpers to look through.
struct analysis analysis_make(struct arena *arena, const struct log *log, const struct tree *tree,
                              const str_vec *skips);
// Completes them from the sources. `code` is of the same tree.
void analysis_add_code(struct analysis *analysis, struct code code);
