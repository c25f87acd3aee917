// Reads a run's code from the store.
#pragma once

#include "server/database/db.h"
#include "server/source/code.h"

// The code of a tree, whose sources and parts are read through `db`. `tree` is NULL outside a
// checkout.
struct code code_open(struct arena *arena, struct db *db, int64_t project, const struct tree *tree,
                      int64_t tree_id);
// Goes on through another connection, and keeps the sources that it has read.
void code_reopen(struct code *code, struct db *db, int64_t project, int64_t tree_id);
// code_open for a stored tree, which retention may have taken.
struct code code_open_stored(struct arena *arena, struct db *db, int64_t project, int64_t tree_id);
