#include "server/source/code.h"

#include "common/limits.h"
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
    if (code->source_bytes >= RUN_MAX_SOURCE_BYTES && code->has_source(code->context, file->hash)) {
        code->has_unread_sources = true;
    } else if (code->read_source(code->context, &scratch, file->hash, &text)) {
        size_t before = code->arena->total_bytes;
        entry->value = source_parse(code->arena, file->path, text);
        code->source_bytes += code->arena->total_bytes - before;
    } else {
        VEC_PUSH(code->arena, &code->lacking, file);
    }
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
    if (code->trees.entries.count > known)
        entry->value = (void *)code->read_tree(code->context, code->arena, id);
    return entry->value;
}

const str_vec *code_changes_since(struct code *code, int64_t id) {
    struct map_entry *entry = map_entry(code->arena, &code->changes, MAP_KEY(id));
    if (!entry->value) {
        str_vec *paths = entry->value = ARENA_NEW(code->arena, str_vec, 1);
        *paths = tree_paths_not_in(code->arena, code_tree(code, id), code->tree);
    }
    return entry->value;
}
