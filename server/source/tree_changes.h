// What differs between two trees. The parts that they share are not read.
#pragma once

#include "server/source/tree.h"

// The paths of `tree` that `other` lacks, or has in another version. A NULL tree has no files.
str_vec tree_paths_not_in(struct arena *arena, const struct tree *tree, const struct tree *other);
// Adds the paths that differ between the two, or that only one of them has.
void tree_changes(struct arena *arena, const struct tree *a, const struct tree *b, str_vec *paths);
// Whether both are split at this place, and have the same part there.
bool tree_shares_part(const struct tree *tree, const struct tree *other, size_t slot);
