// The code that a run was made of. The engine supplies the reading; this module does no I/O.
#pragma once

#include "server/source/source.h"
#include "server/source/tree_changes.h"

struct code {
    struct arena *arena;
    const struct tree *tree; // NULL outside a checkout.
    int64_t tree_id;

    void *context;
    // False if the store does not have it. The bytes live in `arena`.
    bool (*read_source)(void *context, struct arena *arena, struct str hash, struct str *bytes);
    bool (*has_source)(void *context, struct str hash);
    const struct tree *(*read_tree)(void *context, struct arena *arena, int64_t id);

    struct map sources, trees, changes;    // Each is read once.
    VEC(const struct tree_file *) lacking; // Those whose text was asked for, and not at hand.
    size_t source_bytes;                   // The memory that `sources` take.
    bool has_unread_sources;               // That had reached RUN_MAX_SOURCE_BYTES.
};

// NULL if the file's text is not at hand, or the limit is reached. Accepts a NULL file.
struct source *code_source(struct code *code, const struct tree_file *file);
// Whether the text is at hand, without reading it. The file is not NULL.
bool code_has_source(struct code *code, const struct tree_file *file);
// The tree of an earlier run, or NULL. Accepts 0.
const struct tree *code_tree(struct code *code, int64_t id);
// The paths that have changed or gone since that tree, which code_tree knows.
const str_vec *code_changes_since(struct code *code, int64_t id);
// Makes code_tree know a tree that is not in the store.
void code_add_tree(struct code *code, int64_t id, const struct tree *tree);
