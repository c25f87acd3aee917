// The pieces of a path, from its text alone. No I/O.
#pragma once

#include "common/arena.h"

// All before the last slash; empty if there is none.
struct str path_parent(struct str path);
// What follows `folder` and a slash; empty if `path` is not below it, or `folder` is empty.
struct str path_below(struct str path, struct str folder);
// A file's name without folder and endings: "cache" for lib/cache.pp.ml.
struct str path_stem(struct str path);
// Without ".", ".." and repeated slashes, and with a slash before each name, even the first.
struct str path_normal(struct arena *arena, struct str path);
