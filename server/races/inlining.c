#include "server/races/inlining.h"

#include "server/races/words.h"

#include <ctype.h>

static bool is_free_for(const struct site *site, const struct place *place) {
    return !site->is_taken && site_is_alike(site, place) &&
           str_equal(site->spot.callee, place->spot.callee);
}

// A tail call leaves no frame, so a build without inlining blames the caller's line, and one with
// inlining the callee's. They are one site if the first names the second and both call the same.
static struct site *match_tail_call(struct book *book, const struct source *source,
                                    struct span line, const struct place *place) {
    const struct spot *spot = &place->spot;
    if (spot->inlined_into.len > 0) {
        VEC_EACH (site, book_find(book, BY_FUNCTION, function_short(spot->inlined_into))) {
            if (is_free_for(*site, place) && words_hold((*site)->anchor.tokens, place->bare))
                return *site;
        }
        return NULL;
    }
    VEC_EACH (site, book_find(book, BY_INLINER, spot->function)) {
        for (uint32_t at = line.first; at < line.end && is_free_for(*site, place); at++) {
            if (str_equal(source_text(source, at), (*site)->anchor.definition))
                return *site;
        }
    }
    return NULL;
}

// The position of `f` in the line's one call `Module.f` into the project. 0 if there are others,
// or if the line touches mutable data itself.
static uint32_t find_only_call(const struct code *code, const struct source *source,
                               struct span line) {
    uint32_t call = 0;
    for (uint32_t at = line.first; at < line.end; at++) {
        if (words_have(":= <- ! incr decr", source_text(source, at)))
            return 0;
        if (at == line.first || !str_equal(source_text(source, at), STR(".")))
            continue;
        struct str before = source_text(source, at - 1);
        bool is_module = isupper((unsigned char)before.ptr[0]);
        if (!is_module && !isdigit((unsigned char)before.ptr[0]))
            return 0;
        if (is_module && tree_find_stem(code->tree, before) &&
            !str_equal(source_text(source, at + 2), STR("."))) {
            if (call)
                return 0;
            call = at + 1;
        }
    }
    return call;
}

// OCaml gives some accesses no position of their own. Inlined, they get that of the call.
static struct site *match_call(struct book *book, struct code *code, const struct source *source,
                               struct span line, const struct place *place) {
    uint32_t call = find_only_call(code, source, line);
    if (!call)
        return NULL;
    for (const struct tree_file *file = tree_find_stem(code->tree, source_text(source, call - 2));
         file; file = file->namesake) {
        site_vec homes[] = {*book_find(book, BY_PATH, file->path), book->moved};
        for (size_t i = 0; i < COUNT(homes); i++) {
            VEC_EACH (each, &homes[i]) {
                struct site *site = *each;
                const struct source *home =
                    is_free_for(site, place) && site_land(code, site) && site->landed_in == file
                        ? code_source(code, file)
                        : NULL;
                const struct definition *around =
                    home ? source_definition_at(home, site->landing.first_line) : NULL;
                if (around && str_equal(around->name, source_text(source, call)))
                    return site;
            }
        }
    }
    return NULL;
}

struct site *inlining_match(struct book *book, struct code *code, const struct findings *findings,
                            const struct place *place) {
    if (!place->is_collision || !source_is_ocaml(place->spot.path) ||
        !place_has_source(code, place))
        return NULL;
    const struct source *source = code_source(code, place->file);
    struct span line = anchor_line_span(source, place->spot.line);
    if (place->spot.callee.len > 0 && !str_starts(place->spot.callee, STR("caml_")))
        return match_tail_call(book, source, line, place);
    return findings->has_inlining ? match_call(book, code, source, line, place) : NULL;
}
