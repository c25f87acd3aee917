#include "server/judge/foreign_rename.h"

#include <ctype.h>

enum { USES_MAX = 256 };

static bool declares(const struct source *source, struct str name) {
    const struct word *word = source_word(source, name);
    for (uint32_t i = 0; word && i < word->uses && i < USES_MAX; i++) {
        const struct definition *in =
            source_definition_of(source, source->positions[word->first + i]);
        if (!in || str_equal(in->name, name))
            return true;
    }
    return false;
}

// What cannot be read gets the benefit of the doubt.
static bool is_renamed_in_changes(struct code *code, const struct site *site, struct str old,
                                  struct str now) {
    const str_vec *paths = code_changes_since(code, site->tree);
    if (paths->count > FOREIGN_RENAME_MAX_FILES)
        return true;
    VEC_EACH (path, paths) {
        if (str_equal(*path, site->location.path) || str_ends(*path, STR(".mli")))
            continue;
        const struct source *source = code_source(code, tree_find(code->tree, *path));
        if (!source || (declares(source, now) && !declares(source, old)))
            return true;
    }
    return false;
}

static bool module_declares(struct code *code, const struct site *site, struct str module,
                            struct str value) {
    for (const struct tree_file *file = tree_find_stem(code->tree, module); file;
         file = file->namesake) {
        if (!str_ends(file->path, STR(".ml")))
            continue;
        const struct tree_file *before = tree_find(code_tree(code, site->tree), file->path);
        if (before && str_equal(before->hash, file->hash))
            return true;
        const struct source *source = code_source(code, file);
        if (source && declares(source, value))
            return true;
    }
    return false;
}

static bool has_other_changes(struct code *code, const struct site *site) {
    const str_vec *paths = code_changes_since(code, site->tree);
    return paths->count > 1 ||
           (paths->count == 1 && !str_equal(paths->items[0], site->location.path));
}

// Takes the last name off `*key`.
static struct str take_last(struct str *key) {
    struct str name = key_last(*key);
    *key = str_slice(*key, 0, key->len - name.len - (key->len > name.len));
    return name;
}

bool foreign_rename_holds(struct code *code, const struct site *site, struct str key) {
    if (!code_tree(code, site->tree))
        return true;
    struct str old_key = str_slice(site->anchor.data, STR("m:").len, site->anchor.data.len);
    struct str value = {0};
    while (old_key.len > 0 && key.len > 0) {
        struct str old = take_last(&old_key);
        struct str now = take_last(&key);
        if (str_equal(old, now))
            value = old;
        else if (source_is_ocaml(site->location.path) && isupper((unsigned char)old.ptr[0]))
            return has_other_changes(code, site) && !module_declares(code, site, old, value);
        else
            return is_renamed_in_changes(code, site, old, now);
    }
    return has_other_changes(code, site);
}
