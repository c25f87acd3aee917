// A stack as people read it: frames with their owners, and those that OCaml's compiler left out.
#include "server/documents/sample.h"
#include "server/judge/system_frames.h"

#include <inttypes.h>

enum { BRIEF_FRAMES_BELOW_SITE = 16 };

struct telling {
    struct view *view;
    struct arena *arena;
    const struct sample *sample;
};

static const char *const owner_names[] = {
    [OWNER_PROJECT] = "project",
    [OWNER_DEPENDENCY] = "dependency",
    [OWNER_STDLIB] = "stdlib",
    [OWNER_RUNTIME] = "runtime",
};

static json_t *why_unresolved(const struct telling *telling, const struct frame *frame,
                              const struct attribution *attribution) {
    bool is_system_frame =
        attribution->owner == OWNER_RUNTIME || attribution->owner == OWNER_STDLIB;
    if (frame->symbol.len > 0 && (frame->line > 0 || is_system_frame))
        return json_null();
    struct str problem = view_module_problem(telling->view, telling->sample->run, frame->module);
    if (problem.len > 0)
        return json_text(problem);
    if (frame->module.len == 0)
        return json_string("The log names no binary for this frame, so nothing can resolve it.");
    return json_text(arena_format(telling->arena,
                                  "No %s is known for this address in %.*s. Build it with -g, and "
                                  "upload it with `racebook symbols`.",
                                  frame->symbol.len > 0 ? "line" : "symbol",
                                  STR_ARG(str_after_last(frame->module, '/'))));
}

// `caller` is the next frame, or NULL.
static json_t *frame_document(const struct telling *telling, const struct frame *frame,
                              const struct frame *caller) {
    const struct attribution *attribution = &telling->sample->attributions[frame->index];
    bool is_own_line = attribution->owner == OWNER_PROJECT && attribution->line > 0;
    struct str file = is_own_line ? attribution->path : frame->file;
    bool has_module = frame->module.len > 0;
    // A recursive call repeats its offset too, but also its function.
    bool shares_address = caller && has_module && caller->offset == frame->offset &&
                          str_equal(caller->module, frame->module) &&
                          !str_equal(caller->symbol, frame->symbol);
    struct str function =
        name_with_place(telling->arena, attribution->name.text, file, frame->line);
    struct str offset = arena_format(telling->arena, "0x%" PRIx64, frame->offset);
    return JSON_OBJECT_OF(
        {"function", json_text_or_null(function)},
        {"symbol", json_text_or_null(symbol_as_printed(frame->symbol))},
        {"file", json_text_or_null(file)}, {"line", json_count_or_null(frame->line)},
        {"column", json_count_or_null(frame->column)}, {"module", json_text_or_null(frame->module)},
        {"offset", has_module ? json_text(offset) : json_null()},
        {"owner", json_string(owner_names[attribution->owner])},
        {"library", json_text_or_null(attribution->library)},
        {"inlined", json_boolean(attribution->is_inlined || shares_address)},
        {"url", is_own_line && attribution->file
                    ? forge_source_url(&telling->sample->run->forge, file, attribution->line)
                    : json_null()},
        {"unresolved", why_unresolved(telling, frame, attribution)});
}

// Puts the frame at the site's own position.
static json_t *at_site(const struct telling *telling, json_t *frame,
                       const struct sample_site *site) {
    const struct extent *extent = &site->extent;
    return JSON_SET(
        frame, {"file", json_text(site->path)}, {"line", json_integer(extent->line)},
        {"column", json_count_or_null(extent->column)},
        {"url", forge_source_url(&telling->sample->run->forge, site->path, extent->line)});
}

// A frame that the stack lacks, at the address of `below`.
static json_t *missing_frame(const json_t *below, struct str function) {
    return JSON_SET(json_copy((json_t *)below), {"function", json_text(function)},
                    {"symbol", json_null()}, {"inlined", json_true()});
}

static json_t *without_position(json_t *frame) {
    return JSON_SET(frame, {"file", json_null()}, {"line", json_null()}, {"column", json_null()},
                    {"url", json_null()});
}

static json_t *library_frame(const struct telling *telling, const json_t *below,
                             struct str symbol) {
    struct name name = name_parse(telling->arena, symbol);
    bool is_stdlib = unit_is_stdlib(name.unit);
    struct str library =
        is_stdlib ? STR("Stdlib") : str_slice(name.unit, 0, str_find(name.unit, STR(".")));
    return JSON_SET(
        without_position(missing_frame(below, name.text)), {"symbol", json_text(symbol)},
        {"owner", json_string(owner_names[is_stdlib ? OWNER_STDLIB : OWNER_DEPENDENCY])},
        {"library", json_text(library)});
}

// Adds `frame`, which is the site's, and above it those that were inlined or left by a tail call.
static size_t add_site_frames(const struct telling *telling, json_t *frames, json_t *frame,
                              const struct sample_site *site, const struct name *name) {
    if (site->inlined_symbol.len > 0)
        json_array_append_new(frames, library_frame(telling, frame, site->inlined_symbol));
    size_t index = json_array_size(frames);
    bool is_own = site->placement != PLACED_IN_INLINED && site->placement != PLACED_IN_TAIL_CALLEE;
    struct str function = name_with_place(telling->arena, is_own ? name->text : site->function,
                                          site->path, site->extent.line);
    if (!is_own)
        json_array_append_new(frames, at_site(telling, missing_frame(frame, function), site));
    // OCaml does not record where it inlined a call.
    if (site->placement == PLACED_IN_INLINED)
        JSON_SET(without_position(frame), {"function", json_text(name->text)},
                 {"inlined", json_false()});
    if (is_own && site->extent.column > 0)
        JSON_SET(at_site(telling, frame, site), {"function", json_text_or_null(function)},
                 {"inlined", name->is_ocaml ? json_false() : NULL});
    json_array_append_new(frames, frame);
    return index;
}

json_t *stack_document(struct view *view, struct arena *arena, const struct sample *sample,
                       const struct stack *stack, const struct sample_site *site, bool is_brief,
                       size_t *site_index) {
    const struct telling telling = {view, arena, sample};
    json_t *frames = json_array();
    size_t count = site ? stack->frames.count : 0;
    for (size_t i = 0; i < count && !(is_brief && i > site->frame + BRIEF_FRAMES_BELOW_SITE); i++) {
        const struct frame *frame = stack->frames.items[i];
        json_t *document =
            frame_document(&telling, frame, i + 1 < count ? stack->frames.items[i + 1] : NULL);
        if (i == site->frame)
            *site_index = add_site_frames(&telling, frames, document, site,
                                          &sample->attributions[frame->index].name);
        else
            json_array_append_new(frames, document);
    }
    return frames;
}
