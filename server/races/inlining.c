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
            if (is_free_for(*site, place) && words_have_in((*site)->anchor.tokens, place->bare))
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

struct call {
    struct str module, function;
};

static bool is_module_at(const struct source *source, uint32_t at) {
    struct str text = source_text(source, at);
    return text.len > 0 && isupper((unsigned char)text.ptr[0]) &&
           str_equal(source_text(source, at + 1), STR("."));
}

// The line's one call `Module.f` into the project. None if there are others, or if the line
// touches mutable data itself.
static struct call find_only_call(const struct code *code, const struct source *source,
                                  struct span line) {
    struct call call = {0};
    for (uint32_t at = line.first; at < line.end; at++) {
        struct str module = {0};
        for (; is_module_at(source, at); at += 2) {
            if (module.len == 0 && tree_find_stem(code->tree, source_text(source, at)))
                module = source_text(source, at);
        }
        if (words_have(":= <- ! . incr decr", source_text(source, at)) ||
            (module.len > 0 && call.module.len > 0))
            return (struct call){0};
        if (module.len > 0)
            call = (struct call){module, source_text(source, at)};
    }
    return call;
}

static struct site *find_in_function(struct code *code, const site_vec *sites,
                                     const struct tree_file *file, struct call call,
                                     const struct place *place) {
    VEC_EACH (site, sites) {
        if (!is_free_for(*site, place) || !site_land(code, *site) || (*site)->landed_in != file)
            continue;
        if (str_equal(site_landed_definition(code, *site).name, call.function))
            return *site;
    }
    return NULL;
}

// OCaml gives some accesses no position of their own. Inlined, they get that of the call.
static struct site *match_call(struct book *book, struct code *code, struct call call,
                               const struct place *place) {
    struct site *site = NULL;
    for (const struct tree_file *file = tree_find_stem(code->tree, call.module); file && !site;
         file = file->namesake) {
        site = find_in_function(code, book_find(book, BY_PATH, file->path), file, call, place);
        if (!site)
            site = find_in_function(code, &book->moved, file, call, place);
    }
    return site;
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
    struct call call =
        findings->has_inlining ? find_only_call(code, source, line) : (struct call){0};
    return call.module.len > 0 ? match_call(book, code, call, place) : NULL;
}
