#include "server/documents/sample.h"

#include "server/store/samples.h"
#include "server/tsan/parser.h"

const struct sample *sample_load(struct view *view, struct arena *arena, int64_t row) {
    struct stored_sample stored = sample_get(view->db, arena, row);
    if (stored.run == 0)
        return NULL;
    struct log *log = ARENA_NEW(arena, struct log, 1);
    struct error err;
    if (!log_parse(arena, stored.text, log, &err) || log->reports.count == 0)
        return NULL;
    struct sample *sample = ARENA_NEW(arena, struct sample, 1);
    sample->report = &log->reports.items[0];
    sample->run = view_run(view, stored.run);
    sample->attributions =
        frames_attribute(arena, log, view_tree(view, sample->run->row.tree), &view->skips);
    sample->program = stored.program;
    return sample;
}

const struct attribution *sample_site(const struct sample *sample, const struct section *section) {
    const struct stack *stack = section->stack;
    if (!stack || stack->frames.count == 0)
        return NULL;
    return &sample->attributions[stack->frames.items[stack_site_frame(sample->attributions, stack)]
                                     ->index];
}
