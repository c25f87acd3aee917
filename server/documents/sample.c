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
    sample->sites = sample_sites_get(view->db, arena, row);
    return sample;
}

bool section_has_frames(const struct section *section) {
    return section->stack && section->stack->frames.count > 0;
}

struct sample_site sample_site_of(const struct sample *sample, const struct section *section) {
    const struct stack *stack = section->stack;
    VEC_EACH (site, &sample->sites) {
        if (site->section == section - sample->report->sections &&
            site->frame < stack->frames.count)
            return *site;
    }
    size_t frame = stack_site_frame(sample->attributions, stack);
    const struct attribution *attribution =
        &sample->attributions[stack->frames.items[frame]->index];
    return (struct sample_site){
        .frame = (uint32_t)frame,
        .function = name_of_function(&attribution->name),
        .path = attribution->owner == OWNER_PROJECT ? attribution->path : STR(""),
        .extent.line = attribution->line,
        .is_approximate = attribution->line == 0 || (attribution->name.is_ocaml && frame == 0),
    };
}
