// Trees in the store. The top of a tree and each of its parts is a row of `content`. A run's tree
// has all its parts: it is stored only then, and retention takes its top no later than a part.
#pragma once

#include "server/database/db.h"
#include "server/source/tree.h"

// Gives `tree` a reader that looks in `unstored` (hash to struct str, or NULL) and then in the
// store.
void tree_add_reader(struct tree *tree, const struct map *unstored);
// Makes such a tree read through `db` from now on, and fail it for a part that cannot be read.
// Accepts NULL.
void tree_read_through(const struct tree *tree, struct db *db, int64_t project);
// The tree of this row, read through `db`. NULL if `id` is 0 or retention has taken it.
const struct tree *tree_load(struct db *db, struct arena *arena, int64_t project, int64_t id);
