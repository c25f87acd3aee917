#include "server/judge/match_by_function.h"

#include "common/buffer.h"
#include "common/path.h"
#include "server/source/path.h"

enum { SHIFT_SEARCH_MAX = 1024 };

// The unmatched observed sites of one function that are told in the same way, and the sites they
// may be.
struct function_group {
    struct race_graph *graph;
    struct code *code;
    struct match *matches;
    observed_vec observed_sites;
    site_vec sites;
    bool is_strict;
};

static bool is_in_other_file(const struct code *code, const struct site *site,
                             const struct observed_site *observed) {
    const struct location *ours = &observed->location;
    if (ours->library.len > 0 || ours->path.len == 0 || site->location.path.len == 0)
        return false;
    if (observed->file && site->anchor_match.method == MATCH_MOVED)
        return site->matched_in != observed->file;
    if (observed->file && tree_find(code->tree, site->location.path))
        return !str_equal(ours->path, site->location.path);
    // Without a checkout, the folders are those of whichever machine built it.
    if (path_is_preprocessed(site->location.path))
        return !str_equal(path_stem(ours->path), path_stem(site->location.path));
    return !str_equal(str_after_last(ours->path, '/'), str_after_last(site->location.path, '/'));
}

static bool calls_into(const struct site *site, const struct observed_site *observed) {
    return str_equal(site->location.callee, observed->location.callee) ||
           str_equal_fold(path_stem(function_short(site->location.callee)),
                          observed->inlined_module);
}

static bool may_be(struct code *code, struct site *site, const struct observed_site *observed) {
    const struct location *ours = &observed->location;
    const struct location *theirs = &site->location;
    bool is_lined = theirs->precision == PRECISION_LINE;
    bool is_same_file = observed->file && str_equal(theirs->file_hash, observed->file->hash);
    if (!site_may_stand_for(site, observed) || is_in_other_file(code, site, observed) ||
        (site->is_taken && observed->is_collision &&
         !(is_lined && ours->precision == PRECISION_FUNCTION)))
        return false;
    if (ours->precision != PRECISION_LINE) {
        // Only the inlined call that hides the line can be the site.
        if (ours->precision == PRECISION_INLINED && is_lined && !calls_into(site, observed))
            return false;
        // Two functions of one name that the source tells apart.
        if (ours->line > 0 && observed->file && site_locate(code, site) &&
            site_matched_definition(code, site).first_line != ours->line)
            return false;
        return !is_lined || !site_is_lost(code, site);
    }
    if (is_lined)
        return !is_same_file &&
               (site->anchor.tokens.len == 0 || !observed_has_source(code, observed));
    return theirs->precision == PRECISION_FUNCTION || is_same_file;
}

// Whether the site's function has become the observed site's, by a new name or in a new file.
static bool has_become(struct code *code, struct site *site, const struct observed_site *observed) {
    if (!site_locate(code, site) || site->matched_in != observed->file)
        return false;
    struct definition around = site_matched_definition(code, site);
    bool is_named_so = observed->bare.len > 0 && str_equal(around.name, observed->bare);
    struct str old_name = str_after_last(site->location.function, '.');
    if (str_equal(old_name, site->anchor.definition))
        return is_named_so;
    // A closure, or a local function, whose new name stands in the definition instead of the old.
    const struct source *source = code_source(code, observed->file);
    return str_equal(old_name, str_after_last(observed->location.function, '.')) ||
           (!is_named_so && !str_equal(old_name, STR("fun")) &&
            source_mentions(source, &around, observed->bare) &&
            !source_mentions(source, &around, old_name));
}

static void add_others(struct function_group *group, const site_vec *sites, bool is_nameless) {
    const struct observed_site *observed = group->observed_sites.items[0];
    VEC_EACH (site, sites) {
        if (!function_equal((*site)->location.function, observed->location.function) &&
            (is_nameless || has_become(group->code, *site, observed)) &&
            may_be(group->code, *site, observed))
            VEC_PUSH(group->graph->arena, &group->sites, *site);
    }
}

static void find_sites(struct function_group *group) {
    const struct observed_site *observed = group->observed_sites.items[0];
    struct str function = observed->location.function;
    // Symbols that came late have told the line, though nobody has sent that file.
    bool wants_line =
        group->is_strict && observed->file && observed->location.precision == PRECISION_LINE;
    VEC_EACH (site, graph_find(group->graph, BY_FUNCTION, function_short(function))) {
        if (function_equal((*site)->location.function, function) &&
            (!wants_line || (*site)->location.precision == PRECISION_LINE) &&
            may_be(group->code, *site, observed))
            VEC_PUSH(group->graph->arena, &group->sites, *site);
    }
    bool is_nameless = observed->location.inlined_into.len > 0 && observed->bare.len == 0;
    if (is_nameless || (observed->file && observed->location.precision != PRECISION_LINE))
        add_others(group, graph_find(group->graph, BY_PATH, observed->location.path), is_nameless);
    if (observed->file && observed->location.precision != PRECISION_LINE)
        add_others(group, &group->graph->moved, false);
}

// A live, known site is the likeliest; within each rank, sites stand in the order of the file, as
// the compiler's stamps do.
static int rank(const struct site *site) {
    return 2 * !state_is_known(&site->state, true, 0) + state_has_fix(&site->state);
}

static int compare_sites(const void *a, const void *b) {
    const struct site *left = *(struct site *const *)a;
    const struct site *right = *(struct site *const *)b;
    if (rank(left) != rank(right))
        return rank(left) - rank(right);
    if (left->location.line != right->location.line)
        return left->location.line < right->location.line ? -1 : 1;
    return (left->id > right->id) - (left->id < right->id);
}

static struct match *assign(struct function_group *group, const struct observed_site *observed,
                            struct site *site) {
    struct match *match = &group->matches[observed->index];
    VEC_PUSH(group->graph->arena, &match->sites, site);
    match->method = MATCH_FUNCTION;
    match->is_same_line |=
        observed->location.line > 0 && observed->location.line == site->location.line;
    return match;
}

static struct site **site_at_line(const struct function_group *group, int64_t line) {
    VEC_EACH (site, &group->sites) {
        if (*site && (*site)->location.precision == PRECISION_LINE &&
            (*site)->location.line == line)
            return site;
    }
    return NULL;
}

// An edit above a function moves all of its lines alike. Finds the shift that explains most.
static int64_t find_shift(const struct function_group *group) {
    int64_t best = 0;
    size_t best_count = 0;
    if (group->observed_sites.count * group->sites.count > SHIFT_SEARCH_MAX)
        return 0;
    VEC_EACH (observed, &group->observed_sites) {
        VEC_EACH (site, &group->sites) {
            int64_t shift = (int64_t)(*site)->location.line - (*observed)->location.line;
            size_t count = 0;
            VEC_EACH (other, &group->observed_sites)
                count += site_at_line(group, (*other)->location.line + shift) != NULL;
            if (count > best_count || (count == best_count && shift * shift < best * best)) {
                best = shift;
                best_count = count;
            }
        }
    }
    return best;
}

static void assign_by_line(struct function_group *group) {
    int64_t shift = find_shift(group);
    VEC_EACH (observed, &group->observed_sites) {
        struct site **site = site_at_line(group, (*observed)->location.line + shift);
        if (site) {
            assign(group, *observed, *site);
            *site = NULL;
        }
    }
}

// All lines of a function are the site of a build that had none.
static struct site *site_of_symbol(const struct function_group *group,
                                   const struct observed_site *observed) {
    VEC_EACH (other, &group->observed_sites) {
        const site_vec *sites = &group->matches[(*other)->index].sites;
        if (sites->count > 0 && sites->items[0]->location.precision != PRECISION_LINE &&
            str_equal((*other)->symbol, observed->symbol))
            return sites->items[0];
    }
    return NULL;
}

static void assign_in_order(struct function_group *group) {
    match_vec *rivals = ARENA_NEW(group->graph->arena, match_vec, 1);
    size_t next = 0;
    VEC_EACH (observed, &group->observed_sites) {
        struct match *match = &group->matches[(*observed)->index];
        if (match->sites.count > 0)
            continue;
        struct site *site = site_of_symbol(group, *observed);
        while (!site && next < group->sites.count)
            site = group->sites.items[next++];
        if (site)
            assign(group, *observed, site)->rivals = rivals;
        VEC_PUSH(group->graph->arena, rivals, match);
    }
}

// Each deadlock has sites of its own, so an observed site may be any that stand at its line;
// failing that, any of its function that no other observed site stands at.
static void assign_all(struct function_group *group) {
    const site_vec *sites = &group->sites;
    bool *is_claimed = ARENA_NEW(group->graph->arena, bool, sites->count);
    bool has_lines = group->observed_sites.items[0]->location.precision == PRECISION_LINE;
    int64_t shift = has_lines ? find_shift(group) : 0;
    VEC_EACH (observed, &group->observed_sites) {
        for (size_t i = 0; has_lines && i < sites->count; i++) {
            const struct location *location = &sites->items[i]->location;
            if (location->precision == PRECISION_LINE &&
                location->line == (*observed)->location.line + shift) {
                assign(group, *observed, sites->items[i]);
                is_claimed[i] = true;
            }
        }
    }
    VEC_EACH (observed, &group->observed_sites) {
        bool is_assigned = group->matches[(*observed)->index].sites.count > 0;
        for (size_t i = 0; !is_assigned && i < sites->count; i++) {
            if (!is_claimed[i])
                assign(group, *observed, sites->items[i]);
        }
    }
}

static void settle(struct function_group *group) {
    const struct observed_site *first = group->observed_sites.items[0];
    find_sites(group);
    if (group->sites.count == 0)
        return;
    VEC_EACH (site, &group->sites)
        graph_load_members(group->graph, (*site)->race);
    VEC_SORT(&group->sites, compare_sites);
    if (!first->is_collision) {
        assign_all(group);
        return;
    }
    if (first->location.precision == PRECISION_LINE)
        assign_by_line(group);
    assign_in_order(group);
}

void match_by_function(struct race_graph *graph, struct code *code,
                       const observed_vec *observed_sites, struct match *matches, bool is_strict) {
    SCOPED(arena_release) struct arena scratch = {0};
    struct map groups = {0};
    SCOPED(buffer_release) struct buffer key = {0};
    VEC_EACH (each, observed_sites) {
        struct observed_site *observed = *each;
        const struct location *location = &observed->location;
        if (matches[observed->index].sites.count > 0)
            continue;
        bool has_source = observed_has_source(code, observed);
        if (is_strict && has_source)
            continue;
        buffer_resize(&key, 0);
        buffer_format(&key, "%d %d %u %.*s\t%.*s\t%.*s", location->precision, has_source,
                      location->precision != PRECISION_LINE && observed->file ? location->line : 0,
                      STR_ARG(location->kind), STR_ARG(location->function),
                      STR_ARG(location->library.len > 0 ? location->library : location->path));
        struct map_entry *entry = map_entry(&scratch, &groups, buffer_str(&key));
        if (!entry->value) {
            entry->value = ARENA_NEW(&scratch, struct function_group, 1);
            *(struct function_group *)entry->value = (struct function_group){
                .graph = graph, .code = code, .matches = matches, .is_strict = is_strict};
        }
        struct function_group *group = entry->value;
        VEC_PUSH(&scratch, &group->observed_sites, observed);
    }
    MAP_EACH (entry, &groups)
        settle(entry->value);
}
