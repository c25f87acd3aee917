// Compares two versions of a project by their tokens, so that comments and layout do not count.
#pragma once

#include "server/source/code.h"

// A file, or the definitions of one name in it.
struct region {
    struct str path;
    struct str definition; // Empty for the whole file.
};

typedef VEC(struct region) region_vec;

enum likeness {
    CODE_SAME,
    CODE_DIFFERS,
    CODE_UNTOLD, // The files differ, and the text of one is not at hand.
};

// Both have trees.
enum likeness region_compare(struct code *a, struct code *b, struct region region);

// What an edit did to some regions: which neighbouring tokens it added, and which it removed.
struct patch {
    struct code *before, *after;
    region_vec regions; // Those that it changed.
};

// The patch lives in the arena of `before`.
struct patch patch_between(struct code *before, struct code *after, const region_vec *regions);
// Whether `code` has most of the patch, among other edits or alone. False for an empty patch.
bool patch_is_in(const struct patch *patch, struct code *code);
