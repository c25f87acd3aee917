// The checkout at one moment: its tree, in the format of common/tree_text.h, and its history.
#pragma once

#include "client/context/baseline_branch.h"
#include "client/context/context.h"
#include "common/map.h"

struct snapshot {
    bool has_tree;
    struct str tree;
    struct map untracked; // A set of the tree's paths.
    // A tracked file differs from the commit, or there is a source file that git does not track.
    bool is_modified;
    VEC(str_vec) ancestors; // Each is a commit and then its parents, the context's commit first.
    struct baseline_branch baseline_branch;
    str_vec warnings;
};

// The result lives in `arena`. Outside a checkout it is empty.
struct snapshot *snapshot_take(struct arena *arena, const struct context *context);
// `wanted` leads from digests to zeroed struct tree_line. Fills those that the snapshot has: with a
// tracked file, if any has that digest.
void snapshot_find_files(const struct snapshot *snapshot, const struct map *wanted);
