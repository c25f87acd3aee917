#include "server/source/access_scan.h"

#include "common/buffer.h"
#include "server/source/c_accesses.h"
#include "server/source/ocaml_accesses.h"
#include "server/source/ocaml_aliases.h"

#include <ctype.h>

enum { DATA_MAX_TOKENS = 64, ALIASES_MAX = 4 };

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

struct key_maker {
    const struct source *source;
    struct access *access;
    struct buffer text;
    bool has_value; // It has come past any modules.
};

static void add_name(struct key_maker *maker, uint32_t at) {
    buffer_add(&maker->text, maker->text.len > 0 ? STR(".") : STR(""));
    buffer_add(&maker->text, source_text(maker->source, at));
    if (!maker->has_value)
        maker->access->root = at;
    maker->has_value |= !is_module(maker->source, at);
}

static void add_names(struct key_maker *maker, struct span data, size_t aliases_left) {
    const struct source *source = maker->source;
    const uint32_t *partners = source->accesses->partners;
    for (uint32_t at = data.first; at < data.end; at++) {
        // An index or a list of arguments.
        if (maker->has_value && partners[at] > at &&
            (!source->is_ocaml || source_is(source, at - 1, ".")))
            at = partners[at];
        // The module of a field is not the data's, and `r.contents` is `!r`.
        if (!source_is_name(source, at) ||
            (maker->has_value &&
             (is_module(source, at) || (source->is_ocaml && source_is(source, at, "contents")))))
            continue;
        bool may_be_alias = aliases_left > 0 && maker->text.len == 0 && !is_module(source, at);
        struct alias alias = may_be_alias ? ocaml_alias_of(source, at) : (struct alias){0};
        maker->access->is_root_computed |= alias.is_computed;
        if (alias.path.end > alias.path.first)
            add_names(maker, alias.path, aliases_left - 1);
        maker->access->starts_at_field |= alias.field && !maker->has_value;
        if (alias.field || alias.path.end == alias.path.first)
            add_name(maker, alias.field ? alias.field : at);
    }
}

static void make_key(struct arena *arena, const struct source *source, struct access *access) {
    bool is_field = source->is_ocaml &&
                    (access->form == ACCESS_READ || access->form == ACCESS_PATTERN) &&
                    source_is_name(source, access->sign);
    access->key = STR("");
    if (access->data.end - access->data.first > DATA_MAX_TOKENS ||
        (is_field &&
         ocaml_field_kind(source, source_text(source, access->sign)) == FIELD_IMMUTABLE))
        return;
    access->starts_at_field = access->form == ACCESS_PATTERN;
    struct key_maker maker = {.source = source, .access = access};
    add_names(&maker, access->data, source->is_ocaml && !access->starts_at_field ? ALIASES_MAX : 0);
    if (maker.has_value)
        access->key = arena_copy(arena, buffer_str(&maker.text));
    buffer_release(&maker.text);
}

struct str access_key_of(struct arena *arena, const struct source *source, struct span path) {
    struct access access = {.form = ACCESS_CALL, .data = path};
    make_key(arena, source, &access);
    return access.key;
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
    // An iterator's function touches the element.
    if (outer->form == ACCESS_CALL && access_is_through_alias(inner) &&
        !span_holds(outer->data, inner->data.first))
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
    VEC_SORT(&accesses->all, compare_accesses);
    VEC_EACH (access, &accesses->all)
        make_key(arena, source, access);
    join_wholes(source, &accesses->all);
    return accesses;
}
