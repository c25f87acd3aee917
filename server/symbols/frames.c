#include "server/symbols/frames.h"

#include "server/symbols/name.h"

#include <ctype.h>

// OCaml's generated helpers and the assembly of its runtime.
static bool is_generated(struct str symbol) {
    static const char *const starts[] = {
        "caml_program", "caml_start_program", "caml_c_call", "caml_call_gc", "caml_runstack",
        "caml_resume",  "caml_perform",       "caml_apply",  "caml_curry",   "caml_tuplify",
    };
    for (size_t i = 0; i < COUNT(starts); i++) {
        struct str rest = symbol;
        if (str_eat(&rest, str_from(starts[i])) &&
            (rest.len == 0 || isdigit((unsigned char)*rest.ptr)))
            return true;
    }
    return false;
}

bool frame_needs_binary(const struct frame *frame) {
    return frame->symbol.len == 0 || (frame->file.len == 0 && !is_generated(frame->symbol));
}

bool frame_gains(const struct frame *frame, const struct answer *answer) {
    if (!frame_needs_binary(frame) || answer->places.count == 0)
        return false;
    const struct code_place *place = &answer->places.items[0];
    return (frame->symbol.len == 0 && place->symbol.len > 0) ||
           (frame->file.len == 0 && place->file.len > 0);
}

struct frame frame_at(const struct frame *frame, const struct code_place *place) {
    struct frame result = *frame;
    if (place->symbol.len > 0)
        result.symbol = place->symbol;
    if (place->file.len > 0) {
        result.file = place->file;
        result.line = place->line;
        result.column = place->column;
    }
    return result;
}

bool frames_ask(struct resolver *resolver, struct arena *arena, struct binary_files files,
                const frame_vec *frames, const global_vec *globals, struct answer **answers,
                struct error *err) {
    size_t count = frames->count + globals->count;
    struct question *questions = ARENA_NEW(arena, struct question, count);
    for (size_t i = 0; i < frames->count; i++) {
        const struct frame *frame = frames->items[i];
        questions[i].kind = frame->is_innermost ? QUESTION_ACCESS : QUESTION_CALL;
        questions[i].address = frame->offset;
    }
    for (size_t i = 0; i < globals->count; i++)
        questions[frames->count + i] =
            (struct question){.kind = QUESTION_VARIABLE, .address = globals->items[i].offset};
    return resolver_ask(resolver, arena, files, questions, count, answers, err);
}

static bool names_agree(struct arena *arena, struct str a, struct str b) {
    if (a.len == 0 || b.len == 0 || str_equal(a, b))
        return true;
    // One build has one stamp for an OCaml function, but demanglers spell C++ differently.
    struct name name = name_parse(arena, a);
    return !name.is_ocaml && str_equal(name.bare, name_parse(arena, b).bare);
}

static struct line_row copy_row(struct arena *arena, struct line_row row) {
    row.file = arena_copy(arena, row.file);
    return row;
}

// Frames that were inlined share an address, and each has its own place in the answer.
static const struct code_place *place_of(struct arena *scratch, const struct frame *frame,
                                         const struct answer *answer) {
    const struct code_place *found = NULL;
    VEC_EACH (place, &answer->places) {
        if (place->line == frame->line &&
            str_equal(str_after_last(place->file, '/'), str_after_last(frame->file, '/')) &&
            (!found || names_agree(scratch, frame->symbol, place->symbol)))
            found = place;
    }
    return found;
}

const struct frame_rows *frame_rows_of(struct arena *arena, const struct frame *frame,
                                       const struct answer *answer) {
    SCOPED(arena_release) struct arena scratch = {0};
    struct frame_rows rows = answer->rows;
    if (rows.first.line > 0) {
        rows.access = copy_row(arena, rows.access);
        rows.first = copy_row(arena, rows.first);
        rows.before.file = rows.after.file = rows.first.file;
        rows.inlined = arena_copy(arena, rows.inlined);
    } else {
        const struct code_place *place = frame->line > 0 ? place_of(&scratch, frame, answer) : NULL;
        if (!place)
            return NULL;
        rows.access = (struct line_row){frame->file, place->line, place->column};
    }
    struct frame_rows *copy = ARENA_NEW(arena, struct frame_rows, 1);
    *copy = rows;
    return copy;
}

static bool frame_fits(const struct frame *frame, const struct answer *answer) {
    SCOPED(arena_release) struct arena arena = {0};
    if (!answer->follows_call)
        return false;
    bool has_lines = false;
    bool has_name = false;
    bool has_line = frame->line == 0;
    VEC_EACH (place, &answer->places) {
        has_lines |= place->line > 0;
        has_name |= names_agree(&arena, frame->symbol, place->symbol);
        has_line |= frame->line == place->line;
    }
    // A symbol table alone cannot confirm a frame that may be an inlined one.
    if (!has_lines)
        return has_name || answer->places.count == 0 || frame->line > 0;
    return has_name && has_line;
}

bool frames_fit(const frame_vec *frames, const struct answer *answers) {
    for (size_t i = 0; i < frames->count; i++)
        if (!frame_fits(frames->items[i], &answers[i]))
            return false;
    return true;
}

struct str module_stem(struct str module) {
    struct str name = str_after_last(module, '/');
    size_t dot = str_find(name, STR("."));
    struct str stem = dot == 0 ? name : str_slice(name, 0, dot);
    struct str rest = stem;
    bool is_copy = str_eat_end(&rest, STR("unstripped")) || str_eat_end(&rest, STR("stripped")) ||
                   str_eat_end(&rest, STR("debug"));
    return is_copy && (str_eat_end(&rest, STR("-")) || str_eat_end(&rest, STR("_"))) && rest.len > 0
               ? rest
               : stem;
}
