#include "server/documents/dumps.h"

#include "server/documents/sample.h"
#include "server/store/run_dumps.h"

static json_t *dump_stack_document(struct view *view, struct arena *arena,
                                   const struct sample *sample, const struct dumps *dumps,
                                   const struct dump_stack *stack) {
    const struct section section = {.stack = stack->stack};
    bool has_frames = section_has_frames(&section);
    struct sample_site site = {0};
    if (has_frames)
        site.frame = (uint32_t)stack_site_frame(sample->attributions, stack->stack);
    size_t index = 0;
    json_t *frames =
        stack_document(view, arena, sample, stack->stack, has_frames ? &site : NULL, false, &index);
    for (size_t i = 0; i < stack->stack->frames.count; i++)
        JSON_SET(json_array_get(frames, i),
                 {"approximate",
                  json_boolean(dumps_is_approximate(dumps, stack->stack->frames.items[i]))});
    return JSON_OBJECT_OF({"threads", json_texts(stack->threads)},
                          {"cut_off", json_boolean(stack->is_cut_off)}, {"frames", frames},
                          {"site", has_frames ? json_integer((json_int_t)index) : json_null()});
}

static json_t *document_of(struct view *view, const struct dumps *dumps, const struct tree *tree,
                           struct viewed_run *run) {
    SCOPED(arena_release) struct arena arena = {0};
    struct attribution *attributions = frames_attribute(&arena, &dumps->log, tree, NULL);
    // An address that is in no file, as after a call of a bad pointer, is not the project's code.
    VEC_EACH (frame, &dumps->log.frames)
        if ((*frame)->module.len == 0)
            attributions[(*frame)->index] = (struct attribution){.owner = OWNER_RUNTIME};
    const struct sample sample = {.attributions = attributions, .run = run};
    json_t *array = json_array();
    VEC_EACH (dump, &dumps->all) {
        json_t *stacks = json_array();
        VEC_EACH (stack, &dump->stacks)
            json_array_append_new(stacks, dump_stack_document(view, &arena, &sample, dumps, stack));
        json_array_append_new(array, JSON_OBJECT_OF({"cause", json_text(dump->cause)},
                                                    {"title", json_text(dump->title)},
                                                    {"stacks", stacks}));
    }
    return array;
}

json_t *run_dumps_document(struct view *view, int64_t run) {
    SCOPED(arena_release) struct arena arena = {0};
    struct viewed_run *viewed = view_run(view, run);
    struct str text = run_dumps_get(view->db, &arena, viewed->row.original);
    if (text.len == 0)
        return json_array();
    struct error err;
    struct dumps dumps;
    SCOPED(json_release) json_t *stored = json_parse(text, &err);
    if (stored && dumps_read(&arena, stored, &dumps, &err))
        return document_of(view, &dumps, view_tree(view, viewed->row.tree), viewed);
    db_fail_damaged(view->db);
    return json_array();
}

json_t *dumps_document(struct view *view, const struct dumps *dumps, const struct tree *tree) {
    return document_of(view, dumps, tree, view_run(view, 0));
}
