#include "server/documents/offers.h"

#include "server/browse/callers.h"

#include <ctype.h>

enum { HELPER_MAX_LINES = 12, CHAIN_MAX_CALLERS = 6, SEVERAL = 3 };

// Each is a site's caller, that one's caller and so on, in the project's code.
typedef VEC(str_vec) chain_vec;

static const struct attribution *attribution_at(const struct sample *sample,
                                                const struct stack *stack, size_t position) {
    return &sample->attributions[stack->frames.items[position]->index];
}

// As the gate has it: the innermost frame in a dependency, unless the project's code is further in.
static struct str library_of(const struct sample *sample, const struct section *section) {
    for (size_t i = 0; section_has_frames(section) && i < section->stack->frames.count; i++) {
        const struct attribution *attribution = attribution_at(sample, section->stack, i);
        if (attribution->owner == OWNER_DEPENDENCY)
            return attribution->library;
        if (attribution->owner == OWNER_PROJECT)
            break;
    }
    return STR("");
}

static struct str find_inside(const struct sample *sample) {
    struct str library = {0};
    size_t count = 0;
    for (uint32_t i = 0; i < sample->report->section_count; i++) {
        const struct section *section = &sample->report->sections[i];
        if (!section_is_key(sample->report, section))
            continue;
        struct str own = library_of(sample, section);
        if (count++ > 0 && !str_equal(own, library))
            return STR("");
        library = own;
    }
    return count > 1 ? library : STR("");
}

// The class or module; empty for a C function.
static struct str scope_of(struct str function) {
    function = str_slice(function, 0, str_find(function, STR(" in ")));
    size_t end = str_find_last(function, STR("::"));
    end = end == STR_NOWHERE ? str_find_last(function, STR(".")) : end;
    return end == STR_NOWHERE ? STR("") : str_slice(function, 0, end);
}

// C has only a prefix, as in cart_add, to tell what a function belongs to.
static struct str family_of(struct str function) {
    struct str scope = scope_of(function);
    return scope.len > 0 ? scope : str_slice(function, 0, str_find(function, STR("_")));
}

// A function that tests call from several places is what they test, and no helper.
static bool is_test_or_start(struct str function) {
    struct str family = str_after_last(str_after_last(family_of(function), '.'), ':');
    str_eat_end(&family, STR("s"));
    return str_equal(function, STR("main")) || str_ends(function, STR(".entry")) ||
           str_ends(function, STR("::TestBody")) ||
           str_equal_fold(str_slice(family, 0, 4), STR("test")) ||
           (family.len > 4 &&
            str_equal_fold(str_slice(family, family.len - 4, family.len), STR("test")));
}

static chain_vec find_chains(struct view *view, struct arena *arena, const struct sample *sample,
                             int64_t site) {
    chain_vec chains = {0};
    str_vec ways = browse_callers(view->db, arena, site);
    VEC_EACH (way, &ways)
        VEC_PUSH(arena, &chains, callers_of_way(arena, *way));
    VEC_EACH (judged, &sample->sites) {
        if (judged->site != site || judged->section >= sample->report->section_count ||
            !section_has_frames(&sample->report->sections[judged->section]))
            continue;
        const struct stack *stack = sample->report->sections[judged->section].stack;
        str_vec chain = {0};
        for (size_t i = judged->frame + (judged->placement == PLACED_IN_FRAME);
             i < stack->frames.count && chain.count < CHAIN_MAX_CALLERS; i++)
            if (attribution_at(sample, stack, i)->owner == OWNER_PROJECT)
                VEC_PUSH(arena, &chain, attribution_at(sample, stack, i)->name.stable);
        VEC_PUSH(arena, &chains, chain);
    }
    return chains;
}

static void drop_first(str_vec *chain) {
    chain->items++;
    chain->count--;
}

// The one caller that all ways go through, such as a guard's constructor; empty if there is none.
static struct str common_caller(const chain_vec *chains) {
    struct str common = {0};
    VEC_EACH (chain, chains) {
        if (chain->count > 0 && common.len > 0 && !str_equal(chain->items[0], common))
            return STR("");
        common = chain->count > 0 ? chain->items[0] : common;
    }
    return common;
}

// Two locks are taken in two places, so a deadlock seldom shows more callers than that.
static bool are_several_unrelated(struct arena *arena, const chain_vec *chains, bool is_deadlock) {
    struct map callers = {0}, families = {0};
    VEC_EACH (chain, chains) {
        if (chain->count == 0 || is_test_or_start(chain->items[0]))
            continue;
        map_add(arena, &callers,
                str_slice(chain->items[0], 0, str_find(chain->items[0], STR(" in "))));
        map_add(arena, &families, family_of(chain->items[0]));
    }
    return families.entries.count > 1 || callers.entries.count >= (is_deadlock ? 2 : SEVERAL);
}

static bool is_name_char(struct str text, size_t at) {
    return at < text.len && (isalnum((unsigned char)text.ptr[at]) || text.ptr[at] == '_');
}

static bool has_word(struct str line, struct str word) {
    for (size_t at = 0; word.len > 0 && at < line.len; at++)
        if (str_starts(str_slice(line, at, line.len), word) && !is_name_char(line, at - 1) &&
            !is_name_char(line, at + word.len))
            return true;
    return false;
}

// Such a race is about that variable, whoever calls.
static bool names_its_global(const struct report *report, struct str line) {
    for (uint32_t i = 0; i < report->section_count; i++) {
        struct str header = report->sections[i].header, name;
        if (str_eat(&header, STR("Location is global '")) && str_next(&header, '\'', &name))
            return has_word(line, str_after_last(name, ':'));
    }
    return false;
}

static bool is_small_helper(struct view *view, const struct sample *sample,
                            const struct sample_site *site) {
    struct function_outline outline = excerpt_outline(view, sample, site);
    return outline.line_count > 0 && outline.line_count <= HELPER_MAX_LINES &&
           !outline.defines_data && !names_its_global(sample->report, outline.site_line) &&
           !str_ends(site->function, STR(".fun")) && !str_ends(site->function, STR(".entry"));
}

// Empty unless the site is in a helper.
static str_vec find_helpers(struct view *view, struct arena *arena, const struct sample *sample,
                            const struct sample_site *site) {
    if (!is_small_helper(view, sample, site))
        return (str_vec){0};
    chain_vec chains = find_chains(view, arena, sample, site->site);
    struct str scope = scope_of(site->function), name = site->function;
    // A smart pointer's count is changed by way of its own constructors, so its class is skipped.
    bool is_class = str_contains(site->function, STR("::"));
    VEC_EACH (chain, &chains)
        for (; is_class && chain->count > 0 && str_equal(scope_of(chain->items[0]), scope);
             name = scope)
            drop_first(chain);
    str_vec helpers = {0};
    VEC_PUSH(arena, &helpers, name);
    bool is_deadlock = !report_is_collision(sample->report);
    struct str guard = is_deadlock ? common_caller(&chains) : STR("");
    if (guard.len > 0) {
        VEC_PUSH(arena, &helpers, guard);
        VEC_EACH (chain, &chains)
            if (chain->count > 0)
                drop_first(chain);
    }
    return are_several_unrelated(arena, &chains, is_deadlock) ? helpers : (str_vec){0};
}

json_t *offers_document(struct view *view, struct arena *arena, const struct sample *sample) {
    str_vec helpers = {0};
    for (size_t i = 0; sample && i < sample->sites.count && helpers.count == 0; i++)
        helpers = find_helpers(view, arena, sample, &sample->sites.items[i]);
    return JSON_OBJECT_OF({"inside", json_text_or_null(sample ? find_inside(sample) : STR(""))},
                          {"skip", json_texts(helpers)});
}
