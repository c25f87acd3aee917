#include "server/judge/path_spellings.h"

#include "common/path.h"

// How many folders and names the two paths share at their ends.
static size_t shared_end(struct str a, struct str b) {
    size_t count = 0;
    for (; a.len > 0 && str_equal(str_after_last(a, '/'), str_after_last(b, '/')); count++) {
        size_t len = str_after_last(a, '/').len;
        a.len -= len + (a.len > len);
        b.len -= len + (b.len > len);
    }
    return count;
}

// The rest of the path is the target's to choose, with include_prefix, but for the file's name.
const struct tree_file *virtual_include_resolve(const struct tree *tree, struct str compiled_path) {
    size_t at = str_find(compiled_path, STR("/_virtual_includes/"));
    size_t bin =
        at == STR_NOWHERE ? at : str_find(str_slice(compiled_path, 0, at + 1), STR("/bin/"));
    if (bin == STR_NOWHERE)
        return NULL;
    struct str package = str_slice(compiled_path, bin + STR("/bin/").len, at + 1);
    const struct tree_file *best = NULL;
    size_t best_count = 0;
    for (const struct tree_file *file = tree_find_stem(tree, str_after_last(compiled_path, '/'));
         file; file = file->namesake) {
        size_t count = str_starts(file->path, package) ? shared_end(file->path, compiled_path) : 0;
        if (count > 0 && count >= best_count) {
            best = count > best_count ? file : NULL;
            best_count = count;
        }
    }
    return best;
}

// "/a/build/../src/./b.c" is "/a/src/b.c".
static struct str without_dots(struct arena *arena, struct str path) {
    if (!str_contains(path, STR("./")))
        return path;
    struct str normal = path_normal(arena, path);
    return str_slice(normal, !str_starts(path, STR("/")), normal.len);
}

static bool is_end_of(struct str path, struct str longer) {
    return str_eat_end(&longer, path) && (longer.len == 0 || str_ends(longer, STR("/")));
}

struct spellings {
    struct str longest;
    bool is_ambiguous; // Two are different files, and a short one may be either.
};

static bool has_own_path(const struct attribution *attribution) {
    return attribution->owner == OWNER_PROJECT && attribution->path.len > 0;
}

// The file names that stand at the end of several paths. Most logs have none.
static struct map names_with_spellings(struct arena *scratch, struct attribution *attributions,
                                       size_t count) {
    struct map first = {0};
    struct map names = {0};
    for (size_t i = 0; i < count; i++) {
        if (!has_own_path(&attributions[i]))
            continue;
        struct str *path = &attributions[i].path;
        struct map_entry *entry = map_entry(scratch, &first, str_after_last(*path, '/'));
        entry->value = entry->value ? entry->value : path;
        if (!str_equal(*(const struct str *)entry->value, *path))
            map_entry(scratch, &names, entry->key)->value = path;
    }
    return names;
}

void paths_unify(struct arena *arena, struct attribution *attributions, size_t count) {
    SCOPED(arena_release) struct arena scratch = {0};
    for (size_t i = 0; i < count; i++) {
        if (has_own_path(&attributions[i]))
            attributions[i].path = without_dots(arena, attributions[i].path);
    }
    struct map names = names_with_spellings(&scratch, attributions, count);
    struct map by_function = {0};
    struct spellings **spellings = ARENA_NEW(&scratch, struct spellings *, count);
    for (size_t i = 0; i < count; i++) {
        struct attribution *each = &attributions[i];
        if (!has_own_path(each) || !map_get(&names, str_after_last(each->path, '/')))
            continue;
        struct str key = arena_format(&scratch, "%.*s %.*s", STR_ARG(each->name.stable),
                                      STR_ARG(str_after_last(each->path, '/')));
        struct map_entry *entry = map_entry(&scratch, &by_function, key);
        entry->value = entry->value ? entry->value : ARENA_NEW(&scratch, struct spellings, 1);
        spellings[i] = entry->value;
        if (each->path.len > spellings[i]->longest.len)
            spellings[i]->longest = each->path;
    }
    for (size_t i = 0; i < count; i++) {
        if (spellings[i] && !is_end_of(attributions[i].path, spellings[i]->longest))
            spellings[i]->is_ambiguous = true;
    }
    for (size_t i = 0; i < count; i++) {
        if (spellings[i] && !spellings[i]->is_ambiguous)
            attributions[i].path = spellings[i]->longest;
    }
}
