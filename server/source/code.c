#include "server/source/code.h"

#include "server/source/parse.h"

struct source *code_source(struct code *code, const struct tree_file *file) {
    if (!file)
        return NULL;
    size_t known = code->sources.entries.count;
    struct map_entry *entry = map_entry(code->arena, &code->sources, file->path);
    SCOPED(arena_release) struct arena scratch = {0};
    struct str text;
    if (code->sources.entries.count == known)
        return entry->value;
    if (code->read_source(code->context, &scratch, file->hash, &text))
        entry->value = source_parse(code->arena, file->path, text);
    else
        VEC_PUSH(code->arena, &code->lacking, file);
    return entry->value;
}

bool code_has_source(struct code *code, const struct tree_file *file) {
    return map_get(&code->sources, file->path) || code->has_source(code->context, file->hash);
}

void code_add_tree(struct code *code, int64_t id, const struct tree *tree) {
    map_entry(code->arena, &code->trees, MAP_KEY(id))->value = (void *)tree;
}

const struct tree *code_tree(struct code *code, int64_t id) {
    if (id == 0 || id == code->tree_id)
        return id == 0 ? NULL : code->tree;
    size_t known = code->trees.entries.count;
    struct map_entry *entry = map_entry(code->arena, &code->trees, MAP_KEY(id));
    struct str text;
    if (code->trees.entries.count > known &&
        code->read_tree(code->context, code->arena, id, &text)) {
        struct tree *tree = ARENA_NEW(code->arena, struct tree, 1);
        struct error err; // It parsed when it was stored.
        entry->value = tree_parse(code->arena, text, tree, &err) ? tree : NULL;
    }
    return entry->value;
}
