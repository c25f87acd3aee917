#include "server/judge/inlining.h"

#include "server/source/words.h"

#include <ctype.h>

static bool is_free_for(const struct site *site, const struct observed_site *observed) {
    return !site->is_taken && site_is_alike(site, observed) &&
           str_equal(site->location.callee, observed->location.callee);
}

// A tail call leaves no frame, so a build without inlining blames the caller's line, and one with
// inlining the callee's. They are one site if the first names the second and both call the same.
static struct site *match_tail_call(struct race_graph *graph, const struct source *source,
                                    struct span line, const struct observed_site *observed) {
    const struct location *location = &observed->location;
    if (location->inlined_into.len > 0) {
        VEC_EACH (site, graph_find(graph, BY_FUNCTION, function_short(location->inlined_into))) {
            if (is_free_for(*site, observed) &&
                words_have_in((*site)->anchor.tokens, observed->bare))
                return *site;
        }
        return NULL;
    }
    VEC_EACH (site, graph_find(graph, BY_INLINER, location->function)) {
        for (uint32_t at = line.first; at < line.end && is_free_for(*site, observed); at++) {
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
                                     const struct observed_site *observed) {
    VEC_EACH (site, sites) {
        if (!is_free_for(*site, observed) || !site_locate(code, *site) ||
            (*site)->matched_in != file)
            continue;
        if (str_equal(site_matched_definition(code, *site).name, call.function))
            return *site;
    }
    return NULL;
}

// OCaml gives some accesses no position of their own. Inlined, they get that of the call.
static struct site *match_call(struct race_graph *graph, struct code *code, struct call call,
                               const struct observed_site *observed) {
    struct site *site = NULL;
    for (const struct tree_file *file = tree_find_stem(code->tree, call.module); file && !site;
         file = file->namesake) {
        site = find_in_function(code, graph_find(graph, BY_PATH, file->path), file, call, observed);
        if (!site)
            site = find_in_function(code, &graph->moved, file, call, observed);
    }
    return site;
}

struct site *inlining_match(struct race_graph *graph, struct code *code,
                            const struct findings *findings, const struct observed_site *observed) {
    if (!observed->is_collision || !source_is_ocaml(observed->location.path) ||
        !observed_has_source(code, observed))
        return NULL;
    const struct source *source = code_source(code, observed->file);
    struct span line = anchor_line_span(source, observed->location.line);
    if (observed->location.callee.len > 0 && !str_starts(observed->location.callee, STR("caml_")))
        return match_tail_call(graph, source, line, observed);
    bool may_be_inlined = findings->has_inlining && observed->location.column == 0;
    struct call call = may_be_inlined ? find_only_call(code, source, line) : (struct call){0};
    return call.module.len > 0 ? match_call(graph, code, call, observed) : NULL;
}
