#include "server/source/patch.h"

#include <string.h>

// Another edit beside the patch changes the pairs of tokens at its edge.
enum { PATCH_MIN_PERCENT = 75 };

// Adds `sign` to the count of each pair of neighbouring tokens.
static void count_span(struct arena *arena, struct map *counts, const struct source *source,
                       uint32_t first, uint32_t end, int sign) {
    for (uint32_t at = first; at < end; at++) {
        struct str left = source_text(source, at);
        struct str right = at + 1 < end ? source_text(source, at + 1) : STR("");
        char key[2 * SOURCE_TOKEN_MAX_BYTES + 1];
        memcpy(key, left.ptr, left.len);
        key[left.len] = ' ';
        memcpy(key + left.len + 1, right.ptr, right.len);
        struct map_entry *entry =
            map_entry(arena, counts, (struct str){key, left.len + 1 + right.len});
        if (!entry->value)
            entry->value = ARENA_NEW(arena, int64_t, 1);
        *(int64_t *)entry->value += sign;
    }
}

// False if the file is there and its text is not.
static bool count_region(struct arena *arena, struct map *counts, struct code *code,
                         struct region region, int sign) {
    const struct tree_file *file = tree_find(code->tree, region.path);
    const struct source *source = code_source(code, file);
    if (!source)
        return !file;
    if (region.definition.len == 0) {
        count_span(arena, counts, source, 0, (uint32_t)source->tokens.count, sign);
        return true;
    }
    VEC_EACH (definition, &source->definitions) {
        if (str_equal(definition->name, region.definition))
            count_span(arena, counts, source, definition->first_token, definition->end_token, sign);
    }
    return true;
}

static bool has_same_file(const struct code *a, const struct code *b, struct str path) {
    const struct tree_file *file = tree_find(a->tree, path);
    return file ? tree_has_same(b->tree, file) : !tree_find(b->tree, path);
}

// How much more often each pair stands in `after` than in `before`.
static bool count_difference(struct arena *arena, struct map *counts, struct code *before,
                             struct code *after, struct region region) {
    return has_same_file(before, after, region.path) ||
           (count_region(arena, counts, before, region, -1) &&
            count_region(arena, counts, after, region, 1));
}

static bool has_definition(struct code *code, struct region region) {
    const struct source *source = code_source(code, tree_find(code->tree, region.path));
    size_t count = 0;
    return source && source_definition_named(source, region.definition, &count);
}

enum likeness region_compare(struct code *a, struct code *b, struct region region) {
    if (!tree_find(a->tree, region.path) != !tree_find(b->tree, region.path))
        return CODE_DIFFERS;
    if (has_same_file(a, b, region.path))
        return CODE_SAME;
    if (!has_definition(a, region) && !has_definition(b, region))
        region.definition = STR("");
    SCOPED(arena_release) struct arena scratch = {0};
    struct map counts = {0};
    if (!count_difference(&scratch, &counts, a, b, region))
        return CODE_UNTOLD;
    MAP_EACH (entry, &counts) {
        if (*(int64_t *)entry->value != 0)
            return CODE_DIFFERS;
    }
    return CODE_SAME;
}

struct patch patch_between(struct code *before, struct code *after, const region_vec *regions) {
    struct patch patch = {.before = before, .after = after};
    VEC_EACH (region, regions) {
        if (region_compare(before, after, *region) != CODE_SAME)
            VEC_PUSH(before->arena, &patch.regions, *region);
    }
    return patch;
}

static bool has_edit(const struct patch *patch, struct code *code, struct region region) {
    if (has_same_file(patch->after, code, region.path))
        return true;
    SCOPED(arena_release) struct arena scratch = {0};
    struct map wanted = {0};
    struct map found = {0};
    if (has_same_file(patch->before, code, region.path) ||
        !count_difference(&scratch, &wanted, patch->before, patch->after, region) ||
        !count_difference(&scratch, &found, patch->before, code, region))
        return false;
    size_t total = 0;
    size_t present = 0;
    MAP_EACH (entry, &wanted) {
        int64_t change = *(int64_t *)entry->value;
        const int64_t *own = map_get(&found, entry->key);
        total += change != 0;
        present += own && change * *own > 0;
    }
    return 100 * present >= PATCH_MIN_PERCENT * total;
}

bool patch_is_in(const struct patch *patch, struct code *code) {
    VEC_EACH (region, &patch->regions) {
        if (!has_edit(patch, code, *region))
            return false;
    }
    return patch->regions.count > 0;
}
