#include "server/judge/group.h"

#include "common/buffer.h"

static struct site *add_site(const struct grouping *grouping, const struct observed_site *observed,
                             struct race *race) {
    struct race_graph *graph = grouping->graph;
    if (!race)
        race = graph_add_race(graph, (struct race){.kind = observed->location.kind,
                                                   .is_set = !observed->is_collision});
    struct site *site = graph_add_site(graph, (struct site){
                                                  .race = race,
                                                  .location = observed->location,
                                                  .tree = grouping->code->tree_id,
                                                  .is_changed = true,
                                              });
    site_anchor(grouping->code, site, observed->file);
    race->is_changed = true;
    return site;
}

static struct pair *add_pair(struct race_graph *graph, struct race *race, struct site *const *sites,
                             size_t count) {
    struct pair pair = {.race = race, .is_changed = true};
    for (size_t i = 0; i < count; i++)
        VEC_PUSH(graph->arena, &pair.sites, sites[i]);
    race->is_changed = true;
    return graph_add_pair(graph, pair);
}

static void take_names(struct site *site, const struct observed_site *observed) {
    // An inlined frame knows less of its function than the site does.
    if (observed->location.inlined_into.len > 0 ||
        (str_equal(site->location.function, observed->location.function) &&
         site->location.inlined_into.len == 0))
        return;
    site->location.function = observed->location.function;
    site->location.callee = observed->location.callee;
    site->location.inlined_into = STR("");
    site->is_changed = true;
}

// A build with lines shows a site that was known by its function alone. The line takes over what
// was decided, and from then on the old site vouches for no other line of a changed file.
static struct site *add_heir(const struct grouping *grouping, const struct observed_site *observed,
                             struct site *old) {
    struct site *sites[] = {old, add_site(grouping, observed, old->race)};
    struct pair *link = add_pair(grouping->graph, old->race, sites, COUNT(sites));
    link->is_link = true;
    link->known_by = sites[1]->known_by = old->known_by;
    old->location.precision = PRECISION_INLINED;
    old->is_changed = true;
    return sites[1];
}

static void refresh_by_function(const struct grouping *grouping,
                                const struct observed_site *observed, struct match *match) {
    struct site *site = match->sites.items[0];
    if (observed->location.precision != PRECISION_LINE || !observed->is_collision)
        return;
    if (site->location.precision != PRECISION_LINE) {
        if (!observed_has_source(grouping->code, observed))
            return;
        match->sites.items[0] = add_heir(grouping, observed, site);
    } else if (site->anchor.tokens.len == 0 &&
               (site->location.line != observed->location.line || observed->file)) {
        site->location = observed->location;
        site->is_changed = true;
        site_anchor(grouping->code, site, observed->file);
    }
}

static void refresh_observed(const struct grouping *grouping,
                             const struct observed_site *observed) {
    struct match *match = &grouping->matches[observed->index];
    VEC_EACH (each, &match->sites) {
        struct site *site = *each;
        if ((!grouping->is_baseline && site->race->is_known) || match->method == MATCH_INLINED)
            continue;
        if (match->method == MATCH_FUNCTION) {
            refresh_by_function(grouping, observed, match);
            return;
        }
        bool is_current = str_equal(site->location.file_hash, observed->file->hash) &&
                          str_equal(site->location.path, observed->file->path);
        if (!is_current && site_locate(grouping->code, site) &&
            anchor_match_has_line(&site->anchor_match, observed->location.line))
            site_refresh(grouping->code, site, observed->location.line);
        else if (is_current && site->anchor.tokens.len == 0)
            site_anchor(grouping->code, site, observed->file);
        if (match->sites.count == 1)
            take_names(site, observed);
    }
}

void group_refresh(const struct grouping *grouping) {
    VEC_EACH (observed, &grouping->findings->observed_sites)
        refresh_observed(grouping, *observed);
    VEC_EACH (each, &grouping->findings->all) {
        const struct finding *finding = *each;
        for (size_t side = 0; finding->is_collision && side < finding->sides.count; side++) {
            const struct match *match =
                &grouping->matches[finding->sides.items[side].observed->index];
            if (match->method == MATCH_FUNCTION)
                grouping->rulings[finding->index].sites[side] = match->sites.items[0];
        }
    }
}

static void add_missing_sites(const struct grouping *grouping, const struct finding *finding) {
    struct ruling *ruling = &grouping->rulings[finding->index];
    for (size_t side = 0; side < finding->sides.count; side++) {
        const struct observed_site *observed = finding->sides.items[side].observed;
        site_vec *sites = &grouping->matches[observed->index].sites;
        if (sites->count == 0)
            VEC_PUSH(grouping->graph->arena, sites, add_site(grouping, observed, NULL));
        if (!ruling->sites[side])
            ruling->sites[side] = sites->items[0];
    }
}

static bool is_guess(const struct grouping *grouping, const struct side *side) {
    const struct match *match = &grouping->matches[side->observed->index];
    return match->method == MATCH_FUNCTION && !match->is_same_line;
}

static bool may_merge(const struct grouping *grouping, const struct finding *finding) {
    const struct ruling *ruling = &grouping->rulings[finding->index];
    const struct site *a = ruling->sites[0];
    const struct site *b = ruling->sites[1];
    if (a->race->id == 0 || b->race->id == 0)
        return true;
    if (a->is_split || b->is_split || is_guess(grouping, &finding->sides.items[0]) ||
        is_guess(grouping, &finding->sides.items[1]))
        return false;
    return !a->race->is_known || !b->race->is_known ||
           (grouping->is_baseline && ruling->verdict.method != MATCH_FUNCTION &&
            ruling->verdict.reason != REASON_INSIDE_LIBRARY);
}

// Unknown sites gather first, so that a group between two known races joins one of them whole.
static void merge_races(const struct grouping *grouping) {
    for (int known_allowed = 0; known_allowed <= 1; known_allowed++) {
        VEC_EACH (finding, &grouping->findings->all) {
            struct site **sites = grouping->rulings[(*finding)->index].sites;
            if (!(*finding)->is_collision || (*finding)->sides.count < 2)
                continue;
            bool has_known = sites[0]->race->is_known || sites[1]->race->is_known;
            if ((known_allowed || !has_known) && may_merge(grouping, *finding))
                graph_merge(grouping->graph, sites[0]->race, sites[1]->race);
        }
    }
}

static void pair_collision(const struct grouping *grouping, const struct finding *finding) {
    struct ruling *ruling = &grouping->rulings[finding->index];
    struct site **sites = ruling->sites;
    size_t count = finding->sides.count;
    struct race *race = sites[0]->race;
    if (count == 2 && race != sites[1]->race) {
        bool is_second = sites[0]->is_split == sites[1]->is_split
                             ? race_is_older(sites[1]->race, race)
                             : sites[1]->is_split;
        // The report must stand under the race whose acceptance would make it pass.
        if (ruling->verdict.reason != REASON_UNKNOWN_CONNECTION &&
            status_fails(ruling->verdict.status))
            is_second = ruling->deciding == 1;
        race = sites[is_second]->race;
        if (ruling->verdict.method ==
            MATCH_FUNCTION) { // It proves no connection, so it leaves none.
            sites += is_second;
            count = 1;
        }
    }
    ruling->pair = graph_find_pair(grouping->graph, sites, count);
    if (!ruling->pair)
        ruling->pair = add_pair(grouping->graph, race, sites, count);
}

static void pair_set(const struct grouping *grouping, const struct finding *finding,
                     struct map *added) {
    struct ruling *ruling = &grouping->rulings[finding->index];
    if (ruling->pair)
        return;
    SCOPED(buffer_release) struct buffer key = {0};
    VEC_EACH (side, &finding->sides)
        buffer_add(&key, MAP_KEY(side->observed->index));
    struct map_entry *entry = map_entry(grouping->graph->arena, added, buffer_str(&key));
    if (!entry->value) {
        for (size_t side = 0; side < finding->sides.count; side++)
            ruling->sites[side] = add_site(grouping, finding->sides.items[side].observed,
                                           side > 0 ? ruling->sites[0]->race : NULL);
        entry->value =
            add_pair(grouping->graph, ruling->sites[0]->race, ruling->sites, finding->sides.count);
    }
    ruling->pair = entry->value;
    ruling->sites = ruling->pair->sites.items;
}

void group_findings(const struct grouping *grouping) {
    VEC_EACH (finding, &grouping->findings->all) {
        if ((*finding)->is_collision)
            add_missing_sites(grouping, *finding);
    }
    merge_races(grouping);
    struct map added_sets = {0};
    VEC_EACH (finding, &grouping->findings->all) {
        if ((*finding)->is_collision)
            pair_collision(grouping, *finding);
        else
            pair_set(grouping, *finding, &added_sets);
    }
}
