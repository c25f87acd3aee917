// Finds the call into a library that a stack shows, in OCaml source. It may stand in a function of
// the project that has left no frame: one that was inlined, or that ends in that call.
#pragma once

#include "server/judge/true_access.h"

struct sought_call {
    struct str module, function; // "Hashtbl" and "replace"; either may be empty.
    bool holds_data;             // Its argument is the data (ocaml_calls.h).
    bool was_inlined;
};

struct found_call {
    const struct tree_file *file;
    const struct access *call;
    uint32_t via; // The token in the searched span at which the way to it starts.
    int fit;
};

typedef VEC(struct found_call) found_call_vec;

// The calls of `sought` that overlap `span` or that one there leads to, in the file's order.
// Only those that fit its name best.
found_call_vec library_calls_find(struct arena *arena, const struct access_query *query,
                                  const struct sought_call *sought, const struct tree_file *file,
                                  struct span span);
