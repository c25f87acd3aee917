#include "server/source/access_scan.h"

#include "common/buffer.h"
#include "server/source/c_accesses.h"
#include "server/source/ocaml_accesses.h"

#include <ctype.h>

enum { DATA_MAX_TOKENS = 64, ALIAS_MAX_DISTANCE_TOKENS = 400 };

// A file that is cut off or made by macros may not balance. What is left open has no partner.
static uint32_t *find_partners(struct arena *arena, const struct source *source) {
    uint32_t *partners = ARENA_NEW(arena, uint32_t, source->tokens.count);
    const char *opening = source->is_ocaml ? "( [ { begin do struct sig object" : "( [ {";
    const char *closing = source->is_ocaml ? ") ] } end done" : ") ] }";
    SCOPED(arena_release) struct arena scratch = {0};
    VEC(uint32_t) open = {0};
    for (uint32_t at = 0; at < source->tokens.count; at++) {
        partners[at] = at;
        if (source_is_name(source, at))
            continue;
        if (source_is(source, at, opening)) {
            VEC_PUSH(&scratch, &open, at);
        } else if (open.count > 0 && source_is(source, at, closing)) {
            partners[at] = open.items[--open.count];
            partners[partners[at]] = at;
        }
    }
    return partners;
}

static bool is_module(const struct source *source, uint32_t at) {
    return source->is_ocaml && isupper((unsigned char)source_text(source, at).ptr[0]);
}

// The path that `let NAME = t.slots in` last gave the name at `position`; empty if there is none.
static struct span find_alias(const struct source *source, uint32_t position) {
    const struct definition *around = source_definition_of(source, position);
    uint32_t word = source->tokens.items[position].word;
    uint32_t at = position;
    while (around && at-- > around->first_token + 1 && position - at < ALIAS_MAX_DISTANCE_TOKENS) {
        if (source->tokens.items[at].word != word || !source_is(source, at - 1, "let") ||
            at - 1 == around->first_token)
            continue;
        uint32_t first = at + 2 + source_is(source, at + 2, "!");
        uint32_t end = first;
        while (source_is_name(source, end) && source_is(source, end + 1, "."))
            end += 2;
        bool is_path = source_is(source, at + 1, "=") && source_is_name(source, end) &&
                       source_is(source, end + 1, "in");
        return is_path && end < position ? (struct span){first, end + 1} : (struct span){0};
    }
    return (struct span){0};
}

// Gives whether it has come to a value, past any modules.
static bool add_names(struct buffer *key, const struct source *source, struct span data,
                      bool follows_alias) {
    const uint32_t *partners = source->accesses->partners;
    bool has_value = false;
    for (uint32_t at = data.first; at < data.end; at++) {
        // An index or a list of arguments.
        if (has_value && partners[at] > at && (!source->is_ocaml || source_is(source, at - 1, ".")))
            at = partners[at];
        // The module of a field is not the data's.
        if (!source_is_name(source, at) || (has_value && is_module(source, at)))
            continue;
        if (follows_alias && key->len == 0 &&
            add_names(key, source, find_alias(source, at), false)) {
            has_value = true;
            continue;
        }
        buffer_add(key, key->len > 0 ? STR(".") : STR(""));
        buffer_add(key, source_text(source, at));
        has_value |= !is_module(source, at);
    }
    return has_value;
}

static struct str make_key(struct arena *arena, const struct source *source,
                           const struct access *access) {
    bool is_field = source->is_ocaml &&
                    (access->form == ACCESS_READ || access->form == ACCESS_PATTERN) &&
                    source_is_name(source, access->sign);
    if (access->data.end - access->data.first > DATA_MAX_TOKENS ||
        (is_field &&
         ocaml_field_kind(source, source_text(source, access->sign)) == FIELD_IMMUTABLE))
        return STR("");
    SCOPED(buffer_release) struct buffer key = {0};
    bool has_value =
        add_names(&key, source, access->data, source->is_ocaml && access->form != ACCESS_PATTERN);
    return has_value ? arena_copy(arena, buffer_str(&key)) : STR("");
}

static int compare_accesses(const void *a, const void *b) {
    const struct access *left = a;
    const struct access *right = b;
    if (left->expression.first != right->expression.first)
        return left->expression.first < right->expression.first ? -1 : 1;
    if (left->expression.end != right->expression.end)
        return left->expression.end > right->expression.end ? -1 : 1;
    if (left->data.first != right->data.first)
        return left->data.first < right->data.first ? -1 : 1;
    return (int)right->form - (int)left->form;
}

static bool can_hold(const struct source *source, const struct access *outer,
                     const struct access *inner) {
    // In `print_int t.count` the read is the access, whatever the value is then passed to.
    if (outer->form == ACCESS_CALL && outer->class != CLASS_MEMORY)
        return false;
    // `a.(i)` is a read, and so is `Array.get a i`. What a closure does is an access of its own.
    bool is_read = inner->form == ACCESS_READ ||
                   (inner->form == ACCESS_CALL && source->is_ocaml && inner->class == CLASS_MEMORY);
    return is_read &&
           (outer->form == ACCESS_WRITE || (outer->form == ACCESS_CALL && source->is_ocaml) ||
            (inner->form == ACCESS_READ && span_holds(outer->data, inner->data.first)));
}

static void join_wholes(const struct source *source, access_vec *all) {
    SCOPED(arena_release) struct arena scratch = {0};
    struct map last_whole = {0}; // By key.
    VEC_EACH (access, all) {
        access->whole = access;
        if (access->key.len == 0)
            continue;
        struct map_entry *entry = map_entry(&scratch, &last_whole, access->key);
        const struct access *outer = entry->value;
        bool is_inside = outer && access->expression.end <= outer->expression.end;
        if (is_inside && can_hold(source, outer, access))
            access->whole = outer;
        else if (!is_inside || outer->form != ACCESS_WRITE)
            entry->value = access;
    }
}

const struct accesses *accesses_of(struct arena *arena, struct source *source) {
    if (source->accesses)
        return source->accesses;
    struct accesses *accesses = source->accesses = ARENA_NEW(arena, struct accesses, 1);
    accesses->partners = find_partners(arena, source);
    if (source->is_ocaml)
        ocaml_accesses_find(arena, source, accesses);
    else
        c_accesses_find(arena, source, accesses);
    VEC_EACH (access, &accesses->all)
        access->key = make_key(arena, source, access);
    VEC_SORT(&accesses->all, compare_accesses);
    join_wholes(source, &accesses->all);
    return accesses;
}
