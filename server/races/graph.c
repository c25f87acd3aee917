#include "server/races/graph.h"

#include "server/symbols/name.h"
struct race *graph_add_race(struct race_graph *graph, struct race race) {
    struct race *added = ARENA_NEW(graph->arena, struct race, 1);
    *added = race;
    added->serial = graph->races.count;
    added->has_members = added->is_fresh = race.id == 0;
    VEC_PUSH(graph->arena, &graph->races, added);
    return added;
}

struct site *graph_add_site(struct race_graph *graph, struct site site) {
    struct site *added = ARENA_NEW(graph->arena, struct site, 1);
    *added = site;
    VEC_PUSH(graph->arena, &graph->sites, added);
    VEC_PUSH(graph->arena, &site.race->sites, added);
    return added;
}

struct pair *graph_add_pair(struct race_graph *graph, struct pair pair) {
    struct pair *added = ARENA_NEW(graph->arena, struct pair, 1);
    *added = pair;
    VEC_PUSH(graph->arena, &graph->pairs, added);
    VEC_PUSH(graph->arena, &pair.race->pairs, added);
    VEC_EACH (site, &added->sites) {
        (*site)->state.is_shown |= pair.state.is_shown;
        if (site == added->sites.items || site[-1] != *site)
            VEC_PUSH(graph->arena, &(*site)->pairs, added);
    }
    return added;
}

static site_vec *found_sites(struct race_graph *graph, enum lookup by, struct str value,
                             bool *is_first) {
    struct map_entry *entry = map_entry(graph->arena, &graph->found[by], value);
    *is_first = !entry->value;
    if (!entry->value)
        entry->value = ARENA_NEW(graph->arena, site_vec, 1);
    return entry->value;
}

void graph_index_site(struct race_graph *graph, struct site *site) {
    const struct str values[] = {[BY_PATH] = site->location.path,
                                 [BY_FUNCTION] = function_short(site->location.function),
                                 [BY_INLINER] = site->location.inlined_into};
    for (enum lookup by = 0; by < COUNT(values); by++) {
        bool is_first = false;
        site_vec *sites = found_sites(graph, by, values[by], &is_first);
        VEC_PUSH(graph->arena, sites, site);
    }
}

const site_vec *graph_find(struct race_graph *graph, enum lookup by, struct str value) {
    bool is_first = false;
    site_vec *sites = found_sites(graph, by, value, &is_first);
    if (is_first && graph->backing.find_sites)
        graph->backing.find_sites(graph->backing.context, by, value, sites);
    return sites;
}

void graph_find_versions(struct race_graph *graph, version_vec *versions) {
    if (graph->backing.find_versions) {
        graph->backing.find_versions(graph->backing.context, versions);
        return;
    }
    VEC_EACH (site, &graph->sites) {
        const struct location *location = &(*site)->location;
        if ((*site)->anchor.tokens.len > 0)
            VEC_PUSH(graph->arena, versions, (struct version){location->path, location->file_hash});
    }
}

void graph_load_members(struct race_graph *graph, struct race *race) {
    if (race->has_members)
        return;
    race->has_members = true;
    graph->backing.load_members(graph->backing.context, race);
}

bool race_is_older(const struct race *a, const struct race *b) {
    if (a->id == 0 || b->id == 0)
        return a->id != 0 || (b->id == 0 && a->serial < b->serial);
    return a->id < b->id;
}

static struct race *merge(struct race_graph *graph, struct race *a, struct race *b,
                          bool keeps_parts) {
    graph_load_members(graph, a);
    graph_load_members(graph, b);
    struct race *survivor = race_is_older(a, b) ? a : b;
    struct race *merged = survivor == a ? b : a;
    VEC_EACH (site, &merged->sites) {
        (*site)->race = survivor;
        if (keeps_parts && !(*site)->part && merged->id) {
            (*site)->part = merged->id;
            (*site)->is_changed = true;
        }
        VEC_PUSH(graph->arena, &survivor->sites, *site);
    }
    VEC_EACH (pair, &merged->pairs) {
        (*pair)->race = survivor;
        VEC_PUSH(graph->arena, &survivor->pairs, *pair);
    }
    merged->sites.count = merged->pairs.count = 0;
    merged->merged_into = survivor;
    survivor->is_known |= merged->is_known;
    survivor->is_quiet = false;
    survivor->is_changed = true;
    return survivor;
}

struct race *graph_merge(struct race_graph *graph, struct race *a, struct race *b) {
    return a == b ? a : merge(graph, a, b, true);
}

void graph_join(struct race_graph *graph, struct site *a, struct site *b) {
    if (a->race == b->race)
        return;
    const struct site *host = b->race->is_known ? b : a;
    struct race *guest = host == a ? b->race : a->race;
    graph_load_members(graph, guest);
    for (size_t i = 0; host->part && !guest->is_known && i < guest->sites.count; i++) {
        guest->sites.items[i]->part = host->part;
        guest->sites.items[i]->is_changed = true;
    }
    merge(graph, a->race, b->race, guest->is_known);
}

static bool has_all(struct site *const *sites, struct site *const *others, size_t count) {
    for (size_t i = 0; i < count; i++) {
        size_t found = 0;
        while (found < count && sites[found] != others[i])
            found++;
        if (found == count)
            return false;
    }
    return true;
}

struct pair *graph_find_pair(struct race_graph *graph, struct site *const *sites, size_t count) {
    const struct site *loneliest = sites[0];
    for (size_t i = 0; i < count; i++) {
        graph_load_members(graph, sites[i]->race);
        if (sites[i]->pairs.count < loneliest->pairs.count)
            loneliest = sites[i];
    }
    VEC_EACH (pair, &loneliest->pairs) {
        const site_vec *own = &(*pair)->sites;
        if (own->count == count && has_all(own->items, sites, count) &&
            has_all(sites, own->items, count))
            return *pair;
    }
    return NULL;
}

bool sites_hold(const site_vec *sites, const struct site *site) {
    VEC_EACH (each, sites) {
        if (*each == site)
            return true;
    }
    return false;
}

struct site *site_leader(struct site *site) {
    while (site->leader) {
        if (site->leader->leader)
            site->leader = site->leader->leader;
        site = site->leader;
    }
    return site;
}

void site_connect(struct site *a, struct site *b) {
    a = site_leader(a);
    b = site_leader(b);
    if (a != b)
        b->leader = a;
}

struct race *race_survivor(struct race *race) {
    while (race->merged_into)
        race = race->merged_into;
    return race;
}

// The length of a leading "Module.", or 0.
static size_t module_len(struct str function) {
    if (function.len == 0 || function.ptr[0] < 'A' || function.ptr[0] > 'Z')
        return 0;
    size_t dot = str_find(function, STR("."));
    return dot == STR_NOWHERE ? 0 : dot + 1;
}

struct str function_short(struct str function) {
    if (str_ends(function, STR(LAMBDA_ENDING)))
        return STR("operator()"); // All that gcc prints of a lambda.
    for (;;) {
        struct str rest = str_slice(function, module_len(function), function.len);
        if (module_len(rest) == 0)
            return function;
        function = rest;
    }
}

bool function_equal(struct str a, struct str b) {
    return str_equal(a, b) || str_equal(function_short(a), b) || str_equal(a, function_short(b));
}

bool location_is_approximate(const struct location *location) {
    bool is_call = location->callee.len > 0 && location->precision == PRECISION_LINE;
    return location->column == 0 && location->library.len == 0 && location->line > 0 &&
           (location->precision != PRECISION_LINE || (source_is_ocaml(location->path) && !is_call));
}

struct str location_describe(struct arena *arena, const struct location *location) {
    if (location->path.len == 0)
        return location->function;
    if (location->line == 0)
        return arena_format(arena, "%.*s in %.*s", STR_ARG(location->function),
                            STR_ARG(location->path));
    return arena_format(arena, "%.*s at %.*s:%u", STR_ARG(location->function),
                        STR_ARG(location->path), location->line);
}
