// The code that a run was made of. The engine supplies the reading; this module does no I/O.
#pragma once

#include "server/source/source.h"
#include "server/source/tree.h"

struct code {
    struct arena *arena;
    const struct tree *tree; // NULL outside a checkout.
    int64_t tree_id;

    void *context;
    // False if the store does not have it. The bytes live in `arena`.
    bool (*read_source)(void *context, struct arena *arena, struct str hash, struct str *bytes);
    bool (*has_source)(void *context, struct str hash);
    bool (*read_tree)(void *context, struct arena *arena, int64_t id, struct str *bytes);

    struct map sources, trees;             // Each is read once.
    VEC(const struct tree_file *) lacking; // Those whose text was asked for, and not at hand.
};

// NULL if the file's text is not at hand. Accepts a NULL file.
struct source *code_source(struct code *code, const struct tree_file *file);
// Whether the text is at hand, without reading it. The file is not NULL.
bool code_has_source(struct code *code, const struct tree_file *file);
// The tree of an earlier run, or NULL. Accepts 0.
const struct tree *code_tree(struct code *code, int64_t id);
// Makes code_tree know a tree that is not in the store.
void code_add_tree(struct code *code, int64_t id, const struct tree *tree);
