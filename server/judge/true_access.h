// From a stack's site frame to the expression that made the access, and the data that it touched.
#pragma once

#include "server/judge/attribution.h"
#include "server/source/access.h"
#include "server/source/code.h"
#include "server/source/spelling.h"

struct access_query {
    struct code *code;
    const struct attribution *attributions;
    const str_vec *skips;
    const struct stack *stack;
    size_t site; // A frame of the project's.
    bool is_write;
    // What the report says of the data: a global's name, or the key of its other access.
    struct str hint;
};

struct true_access {
    struct extent extent; // Its line is 0 if only TSan's is known, and its end without source.
    struct str path;
    const struct tree_file *file;
    struct span expression;      // Empty without source.
    const struct access *access; // A whole one with a key; NULL if the data cannot be told.
    // The library's function that was inlined there, if one was.
    struct str inlined_symbol;
    bool is_in_tail_callee; // Of the frame's call: a function that has left no frame.
};

// Fills in all that follows from an expression of `file`. `access` may be NULL.
struct true_access true_access_at(struct code *code, const struct tree_file *file,
                                  struct span expression, const struct access *access);
