#include "server/ingest/class_callers.h"

#include "server/store/seen_in.h"

// With its "::"; empty for a function outside any.
static struct str class_of(struct str function) {
    size_t end = str_find_last(function, STR("::"));
    return end == STR_NOWHERE ? STR("") : str_slice(function, 0, end + 2);
}

// Empty if the site's own caller is outside its class.
static struct str way_from_outside(const struct analysis *analysis, const struct stack *stack,
                                   size_t site, struct str class) {
    struct str member = {0};
    for (size_t i = site + 1; i < stack->frames.count; i++) {
        const struct attribution *caller = &analysis->attributions[stack->frames.items[i]->index];
        if (caller->owner != OWNER_PROJECT)
            continue;
        if (!str_equal(class_of(caller->name.stable), class))
            return member.len == 0 ? member
                                   : arena_format(analysis->arena, "%.*s, called by %.*s",
                                                  STR_ARG(member), STR_ARG(caller->name.stable));
        member = caller->name.stable;
    }
    return STR("");
}

void class_callers_note(struct judgement *judgement, const struct finding *finding,
                        const struct ruling *ruling) {
    if (!finding->is_collision || !status_fails(ruling->verdict.status))
        return;
    VEC_EACH (observation, &finding->observations) {
        struct str class = class_of(observation->observed->location.function);
        if (class.len == 0 || observation->is_spawner)
            continue;
        struct str way = way_from_outside(&judgement->analysis,
                                          finding->report->sections[observation->section].stack,
                                          observation->frame, class);
        for (size_t side = 0; way.len > 0 && side < finding->sides.count; side++)
            if (finding->sides.items[side].observed == observation->observed)
                site_note_caller(judgement->db, ruling->sites[side]->id, way);
    }
}
