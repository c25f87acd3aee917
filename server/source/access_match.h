// Finds the anchor of an access (access_anchor.h) in another version of its file.
#pragma once

#include "server/source/anchor_match.h"

struct access_search {
    bool is_other_file; // As for anchor_find.
    // Where the anchor was made, if that was in this very text; else 0.
    uint32_t line, column;
};

// The result's `split_read` is set where `n := !n + 1` has become `let v = !n in n := v + 1`.
struct anchor_match access_find(struct arena *arena, const struct anchor *anchor,
                                struct source *source, struct access_search given);
