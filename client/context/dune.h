// What a dune file says about whose code a folder holds.
#pragma once

#include "common/map.h"

// Adds the tree's "library", "unwrapped" and "vendored" lines for the dune file of `folder`. The
// patterns of vendored_dirs are tried on `folders`, a set of paths. The root is the folder ".".
// What cannot be read as dune's syntax gives no line.
void dune_add_lines(struct arena *arena, struct str text, struct str folder,
                    const struct map *folders, str_vec *lines);
