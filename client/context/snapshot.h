// The checkout at one moment: its tree, in the format of server/source/tree.h, and its history.
#pragma once

#include "client/context/context.h"
#include "common/map.h"

struct source_file {
    struct str path;
    bool is_tracked;
};

struct snapshot {
    bool has_tree;
    struct str tree;
    struct map files; // Digest to struct source_file; a tracked one, if any has that digest.
    // A tracked file differs from the commit, or there is a source file that git does not track.
    bool is_modified;
    VEC(str_vec) ancestors; // Each is a commit and then its parents, the context's commit first.
    str_vec warnings;
};

// The result lives in `arena`. Outside a checkout it is empty.
struct snapshot *snapshot_take(struct arena *arena, const struct context *context);
