#include "server/source/access_anchor.h"

#include "common/buffer.h"
#include "server/source/access_marks.h"
#include "server/source/access_scan.h"
#include "server/source/names.h"
#include "server/source/words.h"

enum { EXPRESSION_MARKS_MAX = 8, FUNCTION_MARKS_MAX = 12, DATA_MARKS_MAX = 6 };
enum { NAME_MARKS_MAX = 16, NAME_MAX_DISTANCE_TOKENS = 1000 };

struct marker {
    const struct source *source;
    const struct access *own, *split_read;
    const struct definition *function;
    struct buffer marks;
    size_t expressions, functions, data, names; // Marks of each kind so far.
    size_t before, others;                      // Of the function's accesses to the same data.
};

static void add_mark(struct marker *marker, struct access_mark mark, size_t *count) {
    if (!words_have_in(buffer_str(&marker->marks), str_from(mark.text))) {
        buffer_format(&marker->marks, " %s", mark.text);
        ++*count;
    }
}

static void mark_neighbour(struct marker *marker, const struct access *other) {
    const struct access *own = marker->own;
    if (!access_is_whole(other) || other->class != own->class || other == marker->split_read)
        return;
    bool has_same_name = str_equal(key_last(other->key), key_last(own->key));
    bool is_near = marker->function->first_token <= other->expression.first &&
                   other->expression.first < marker->function->end_token;
    if (!has_same_name && !is_near)
        return;
    const struct definition *in = source_definition_of(marker->source, other->expression.first);
    if (!definition_is(in, marker->function->scope, marker->function->name)) {
        if (marker->functions < FUNCTION_MARKS_MAX)
            add_mark(marker, function_mark(in), &marker->functions);
    } else if (str_equal(other->key, own->key)) {
        marker->others++;
        marker->before += other < own;
        if (marker->expressions < EXPRESSION_MARKS_MAX)
            add_mark(marker, expression_mark(marker->source, other), &marker->expressions);
    } else if (other->form == own->form && marker->data < DATA_MARKS_MAX) {
        add_mark(marker, data_mark(other), &marker->data);
    }
}

// A field, or a value that an OCaml file defines.
static void mark_name(struct marker *marker, size_t at) {
    const struct source *source = marker->source;
    if (marker->names == NAME_MARKS_MAX || !source_is_name(source, at))
        return;
    struct str name = source_text(source, at);
    bool is_field = name_role_at(source, at) == ROLE_FIELD || source_is(source, at - 1, "mutable");
    const struct definition *in = source->is_ocaml && source_is(source, at + 1, "= :")
                                      ? source_definition_of(source, (uint32_t)at)
                                      : NULL;
    if (is_field || (in && in->first_token + 1 == at))
        add_mark(marker, name_mark(name, is_field), &marker->names);
}

struct anchor access_anchor_make(struct arena *arena, struct source *source,
                                 const struct access *access, const struct access *split_read) {
    const access_vec *all = &accesses_of(arena, source)->all;
    struct marker marker = {source, access, split_read,
                            .function = source_definition_of(source, access->expression.first)};
    // The nearest first, as only so many are kept.
    size_t own = (size_t)(access - all->items);
    for (size_t distance = 1; distance <= own || own + distance < all->count; distance++) {
        if (distance <= own)
            mark_neighbour(&marker, access - distance);
        if (own + distance < all->count)
            mark_neighbour(&marker, access + distance);
    }
    for (size_t distance = 1; distance < NAME_MAX_DISTANCE_TOKENS; distance++) {
        mark_name(&marker, access->data.first - distance);
        mark_name(&marker, access->data.end - 1 + distance);
    }
    const char *root = access->starts_at_field ? " p" : access->is_root_computed ? " c" : "";
    struct anchor anchor = anchor_make_alone(arena, source, access->expression);
    anchor.data = arena_format(arena, "%c:%.*s", access->class, STR_ARG(access->key));
    anchor.twins = arena_format(arena, "%zu/%zu%s%s%s%.*s", marker.before + 1, marker.others + 1,
                                split_read || access_reads_too(source, access) ? " r" : "",
                                access_writes(source, access) ? " w" : "", root,
                                STR_ARG(buffer_str(&marker.marks)));
    buffer_release(&marker.marks);
    return anchor;
}
