#include "server/source/patch.h"

#include "common/digest.h"

#include <string.h>

// Another edit beside the patch changes the pairs of tokens at its edge.
enum { PATCH_MIN_PERCENT = 75 };

// How often each pair of neighbouring tokens stands in some code, less how often in other code.
struct tally {
    uint64_t hash_sum;   // Zero if all pairs cancel out.
    struct arena *arena; // NULL where the sum will do: a large file's counts overflow the cache.
    struct map counts;   // Of int64_t.
};

static void count_pair(struct tally *tally, struct str pair, int sign) {
    if (!tally->arena) {
        tally->hash_sum += (uint64_t)sign * digest_short(pair);
        return;
    }
    struct map_entry *entry = map_entry(tally->arena, &tally->counts, pair);
    if (!entry->value)
        entry->value = ARENA_NEW(tally->arena, int64_t, 1);
    *(int64_t *)entry->value += sign;
}

static void count_span(struct tally *tally, const struct source *source, uint32_t first,
                       uint32_t end, int sign) {
    for (uint32_t at = first; at < end; at++) {
        struct str left = source_text(source, at);
        struct str right = at + 1 < end ? source_text(source, at + 1) : STR("");
        char key[2 * SOURCE_TOKEN_MAX_BYTES + 1];
        memcpy(key, left.ptr, left.len);
        key[left.len] = ' ';
        memcpy(key + left.len + 1, right.ptr, right.len);
        count_pair(tally, (struct str){key, left.len + 1 + right.len}, sign);
    }
}

// False if the file is there and its text is not.
static bool count_region(struct tally *tally, struct code *code, struct region region, int sign) {
    const struct tree_file *file = tree_find(code->tree, region.path);
    const struct source *source = code_source(code, file);
    if (!source)
        return !file;
    if (region.definition.len == 0) {
        count_span(tally, source, 0, (uint32_t)source->tokens.count, sign);
        return true;
    }
    VEC_EACH (definition, &source->definitions) {
        if (str_equal(definition->name, region.definition))
            count_span(tally, source, definition->first_token, definition->end_token, sign);
    }
    return true;
}

static bool has_same_file(const struct code *a, const struct code *b, struct str path) {
    const struct tree_file *file = tree_find(a->tree, path);
    return file ? tree_has_same(b->tree, file) : !tree_find(b->tree, path);
}

// How much more often each pair stands in `after` than in `before`.
static bool count_difference(struct tally *tally, struct code *before, struct code *after,
                             struct region region) {
    return has_same_file(before, after, region.path) ||
           (count_region(tally, before, region, -1) && count_region(tally, after, region, 1));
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
    struct tally tally = {0};
    if (!count_difference(&tally, a, b, region))
        return CODE_UNTOLD;
    return tally.hash_sum == 0 ? CODE_SAME : CODE_DIFFERS;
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
    struct tally wanted = {.arena = &scratch};
    struct tally found = {.arena = &scratch};
    if (has_same_file(patch->before, code, region.path) ||
        !count_difference(&wanted, patch->before, patch->after, region) ||
        !count_difference(&found, patch->before, code, region))
        return false;
    size_t total = 0;
    size_t present = 0;
    MAP_EACH (entry, &wanted.counts) {
        int64_t change = *(int64_t *)entry->value;
        const int64_t *own = map_get(&found.counts, entry->key);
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
