#include "server/source/data_match.h"

#include "server/source/access_marks.h"
#include "server/source/names.h"
#include "server/source/words.h"

#include <ctype.h>

enum { NAMES_MAX = 16 };

struct path {
    struct str module; // OCaml's last one before the value.
    struct str names[NAMES_MAX];
    size_t count;
};

struct comparison {
    const struct anchor *anchor;
    const struct source *source;
    const struct access *access;
    const struct definition *around;
    struct path old, now;
};

static struct path read_key(const struct source *source, struct str key) {
    struct path path = {0};
    for (struct str name; path.count < NAMES_MAX && str_next(&key, '.', &name);) {
        if (source->is_ocaml && name.len > 0 && isupper((unsigned char)name.ptr[0]))
            path.module = name;
        else
            path.names[path.count++] = name;
    }
    return path;
}

static uint32_t position_of(const struct comparison *both, struct str name) {
    if (str_equal(name, both->now.names[0]))
        return both->access->root;
    uint32_t at = both->access->data.first;
    while (at + 1 < both->access->data.end && !str_equal(source_text(both->source, at), name))
        at++;
    return at;
}

static bool is_marked(const struct comparison *both, const char *mark) {
    return words_have_in(both->anchor->twins, str_from(mark));
}

static enum data_match weakest(enum data_match a, enum data_match b) {
    return a < b ? a : b;
}

// An `open` or a submodule can come or go. But what the file defines is not another module's.
static enum data_match compare_modules(const struct comparison *both) {
    struct str old = both->old.module;
    struct str now = both->now.module;
    if (str_equal(old, now))
        return DATA_SAME;
    if (old.len > 0 && now.len > 0)
        return source_word(both->source, old) ? DATA_OTHER : DATA_RENAMED_ELSEWHERE;
    size_t count = 0;
    const struct definition *own =
        source_definition_named(both->source, both->now.names[0], &count);
    return now.len > 0 && own && !str_equal(own->scope, now) ? DATA_OTHER : DATA_RENAMED;
}

static enum data_match compare_name(const struct comparison *both, struct str old, struct str now,
                                    bool is_root) {
    if (str_equal(old, now))
        return DATA_SAME;
    const struct source *source = both->source;
    uint32_t at = position_of(both, now);
    bool is_field = !is_root || both->access->starts_at_field;
    enum role role = is_field ? ROLE_FIELD : both->old.module.len > 0 ? ROLE_IN_MODULE : ROLE_PLAIN;
    bool is_now_local = role == ROLE_PLAIN && name_is_local(source, at);
    if (name_trace(source, both->around, old, role, is_now_local) != NAME_GONE ||
        (!is_field && !is_now_local && anchor_follows_definition(both->anchor, now)))
        return DATA_OTHER;
    if (!is_now_local && is_marked(both, name_mark(now, is_field).text))
        return DATA_OTHER;
    return name_is_declared(source, at) ? DATA_RENAMED : DATA_RENAMED_ELSEWHERE;
}

// Only a function that has lost the field can be getting its value from the caller now.
static bool is_other_parameter(const struct comparison *both) {
    const struct source *source = both->source;
    uint32_t at = both->around->first_token;
    while (at < both->access->root && !source_is(source, at, source->is_ocaml ? "=" : "{") &&
           !str_equal(source_text(source, at), both->now.names[0]))
        at++;
    return str_equal(source_text(source, at), both->now.names[0]) &&
           source_mentions(source, both->around, both->old.names[0]) &&
           !str_equal(both->now.names[0], both->old.names[both->old.count - both->now.count]) &&
           source_mentions(source, both->around,
                           both->old.names[both->old.count - both->now.count]);
}

// `t.stats.count`, `s.count` where `s` has become a parameter, and the pattern `{ count; _ }` can
// be one. `t.left.size` and `t.size` are not.
static enum data_match compare_unequal(const struct comparison *both) {
    bool has_shrunk = both->now.count < both->old.count;
    const struct path *shorter = has_shrunk ? &both->now : &both->old;
    const struct path *longer = has_shrunk ? &both->old : &both->now;
    for (size_t back = 1; back == 1 || back < shorter->count; back++) {
        if (!str_equal(shorter->names[shorter->count - back], longer->names[longer->count - back]))
            return DATA_OTHER;
    }
    const struct source *source = both->source;
    struct str root = shorter->names[0];
    bool fits = false;
    if (has_shrunk ? both->access->starts_at_field : is_marked(both, "p"))
        fits = str_equal(root, longer->names[longer->count - shorter->count]);
    else if (has_shrunk)
        fits = shorter->count > 1 && !str_equal(root, longer->names[0]) &&
               name_is_local(source, position_of(both, root)) && !is_other_parameter(both);
    else
        fits = name_trace(source, both->around, root, ROLE_PLAIN, false) == NAME_GONE;
    return fits ? DATA_RENAMED : DATA_OTHER;
}

// The expression spells its data as it did, through a local that is a path in only one version:
// `let c = cells.(i)` and `let c = find cells i`.
static bool has_same_local(const struct comparison *both) {
    const struct source *source = both->source;
    const struct access *access = both->access;
    uint32_t first = access->data.first;
    struct str local = source_text(source, first);
    size_t fields = 0;
    for (uint32_t at = access->data.end - 1; at > first; at -= 2, fields++) {
        if (fields + 1 >= both->old.count || !source_is(source, at - 1, ".") ||
            !str_equal(source_text(source, at), both->old.names[both->old.count - 1 - fields]))
            return false;
    }
    if (!source->is_ocaml || !words_have_in(both->anchor->tokens, local))
        return false;
    if (str_equal(both->old.names[0], local))
        return both->old.count == fields + 1 && is_marked(both, "c") && !access->starts_at_field &&
               !str_equal(both->now.names[0], local);
    return access->is_root_computed && !words_have_in(both->anchor->tokens, both->old.names[0]);
}

enum data_match data_compare(const struct anchor *anchor, struct str key,
                             const struct source *source, const struct access *access) {
    if (str_equal(key, access->key))
        return DATA_SAME;
    const struct comparison both = {anchor,
                                    source,
                                    access,
                                    source_definition_of(source, access->expression.first),
                                    read_key(source, key),
                                    read_key(source, access->key)};
    if (both.old.count == 0 || both.now.count == 0)
        return DATA_OTHER;
    if (has_same_local(&both))
        return DATA_RENAMED;
    if (both.old.count != both.now.count)
        return compare_unequal(&both);
    enum data_match match = compare_modules(&both);
    for (size_t i = both.old.count; i-- > 0 && match != DATA_OTHER;)
        match = weakest(match, compare_name(&both, both.old.names[i], both.now.names[i], i == 0));
    return match;
}
