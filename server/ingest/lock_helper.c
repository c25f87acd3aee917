#include "server/ingest/lock_helper.h"

#include "common/buffer.h"
#include "server/source/words.h"
#include "server/store/seen_in.h"

// A lock's method is often called by a guard's constructor, and only that by the code at fault.
enum { WAY_MAX_CALLERS = 3 };

// The project's functions that led to the site.
static struct str way_to(const struct analysis *analysis, const struct stack *stack, size_t site) {
    SCOPED(buffer_release) struct buffer way = {0};
    for (size_t i = site + 1, count = 0; i < stack->frames.count && count < WAY_MAX_CALLERS; i++) {
        const struct attribution *caller = &analysis->attributions[stack->frames.items[i]->index];
        if (caller->owner == OWNER_PROJECT)
            buffer_format(&way, "%s%.*s", count++ > 0 ? ", called by " : "",
                          STR_ARG(caller->name.stable));
    }
    return arena_copy(analysis->arena, buffer_str(&way));
}

// One place takes all the locks, or each is named for that.
static bool may_be_in_helper(const struct finding *finding) {
    bool are_named_so = true;
    VEC_EACH (side, &finding->sides)
        are_named_so &= words_occur("lock Lock acquire Acquire", side->observed->bare);
    return finding->observations.count > 1 && (finding->sides.count == 1 || are_named_so);
}

struct str lock_helper_check(struct judgement *judgement, const struct finding *finding,
                             const struct ruling *ruling) {
    const struct analysis *analysis = &judgement->analysis;
    if (finding->is_collision || !may_be_in_helper(finding))
        return STR("");
    const struct site *site = ruling->sites[0];
    struct str warning = {0};
    str_vec ways = {0};
    VEC_EACH (observation, &finding->observations) {
        const struct section *section = &finding->report->sections[observation->section];
        struct str way = way_to(analysis, section->stack, observation->frame);
        if (section->kind != SECTION_LOCK_TAKEN || way.len == 0)
            continue;
        struct str helper = observation->observed->location.function;
        bool is_gained = ruling->verdict.status == STATUS_KNOWN &&
                         site_lacks_caller(judgement->db, site->id, way);
        if (is_gained && warning.len == 0)
            warning = arena_format(
                analysis->arena,
                "The known deadlock %.*s is reached in a new way: %.*s, called by %.*s. If the "
                "first only takes a lock for its callers, this is another deadlock, and has "
                "passed. "
                "Tell them apart with `racebook skip %.*s`, and skip its guard classes too.",
                STR_ARG(site->race->name), STR_ARG(helper), STR_ARG(way), STR_ARG(helper));
        VEC_PUSH(analysis->arena, &ways, way);
    }
    // A pull request's ways are not noted, so that its next run warns again.
    for (size_t i = 0; i < ways.count && (warning.len == 0 || judgement->is_baseline); i++)
        site_note_caller(judgement->db, site->id, ways.items[i]);
    return warning;
}
