#include "server/judge/group.h"

#include "common/buffer.h"
#include "server/judge/placing.h"

static struct site *add_site(const struct grouping *grouping, const struct observed_site *observed,
                             struct race *race) {
    struct race_graph *graph = grouping->graph;
    if (!race)
        race = graph_add_race(graph, (struct race){.kind = observed->location.kind,
                                                   .is_set = !observed->is_collision});
    struct site *site = graph_add_site(graph, (struct site){.race = race});
    site_place(grouping->code, site, observed, false);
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
        (site->location.column > 0 && observed->location.column == 0) ||
        ((str_equal(site->location.function, observed->location.function) ||
          str_equal(function_short(site->location.function), observed->location.function)) &&
         site->location.inlined_into.len == 0))
        return;
    site->location.function = observed->location.function;
    site->location.callee = observed->location.callee;
    site->location.inlined_into = STR("");
    site->is_changed = true;
}

// A new site that takes over what was decided about the old one. If that was known by its function
// alone, from now on it vouches for no other line of a changed file.
static struct site *add_heir(const struct grouping *grouping, const struct observed_site *observed,
                             struct site *old) {
    struct site *sites[] = {old, add_site(grouping, observed, old->race)};
    struct pair *link = add_pair(grouping->graph, old->race, sites, COUNT(sites));
    link->is_link = true;
    link->state = state_for_pair(&old->state);
    sites[1]->state = old->state;
    sites[1]->part = old->part;
    VEC_EACH (pair, &old->pairs) {
        if ((*pair)->state.is_shown)
            link->showing = (*pair)->showing;
    }
    link->state.is_shown = link->showing.is_changed = link->showing.commit.len > 0;
    if (old->location.precision == PRECISION_FUNCTION && old->location.library.len == 0)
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
        site_place(grouping->code, site, observed, false);
    }
}

// A site at ThreadSanitizer's line moves to the first access that is reported there. Others that
// are, and the collector's, get sites of their own.
static struct site *move_to_access(const struct grouping *grouping,
                                   const struct observed_site *observed, struct site *site) {
    const struct match *match = &grouping->matches[observed->index];
    bool has_source = observed_has_source(grouping->code, observed);
    if (site->location.column == 0 && site->location.precision != PRECISION_FUNCTION &&
        observed->location.column > 0 && (has_source || site->anchor.tokens.len == 0)) {
        site_place(grouping->code, site, observed, true);
        return site;
    }
    VEC_EACH (other, &match->sites) {
        if ((*other)->race == site->race && !sites_hold(&match->by_reported_line, *other))
            return site;
    }
    return has_source || observed->location.library.len > 0 ? add_heir(grouping, observed, site)
                                                            : site;
}

static void refresh_observed(const struct grouping *grouping,
                             const struct observed_site *observed) {
    struct match *match = &grouping->matches[observed->index];
    VEC_EACH (each, &match->sites) {
        struct site *site = *each;
        if (!grouping->is_baseline && site->race->is_known)
            continue;
        if (sites_hold(&match->by_reported_line, site)) {
            *each = move_to_access(grouping, observed, site);
            continue;
        }
        if (match->method == MATCH_INLINED)
            continue;
        if (match->method == MATCH_FUNCTION) {
            refresh_by_function(grouping, observed, match);
            return;
        }
        site_update(grouping->code, site, observed);
        if (match->sites.count == 1)
            take_names(site, observed);
    }
}

static void rule_on_heirs(const struct grouping *grouping) {
    VEC_EACH (each, &grouping->findings->all) {
        const struct finding *finding = *each;
        for (size_t side = 0; finding->is_collision && side < finding->sides.count; side++) {
            const site_vec *sites =
                &grouping->matches[finding->sides.items[side].observed->index].sites;
            struct site **ruled = &grouping->rulings[finding->index].sites[side];
            for (size_t i = 0; *ruled && i < sites->count && !sites_hold(sites, *ruled); i++) {
                if (sites->items[i]->race == (*ruled)->race)
                    *ruled = sites->items[i];
            }
        }
    }
}

void group_refresh(const struct grouping *grouping) {
    VEC_EACH (observed, &grouping->findings->observed_sites)
        refresh_observed(grouping, *observed);
    rule_on_heirs(grouping);
}

void group_move_to_accesses(const struct grouping *grouping) {
    VEC_EACH (each, &grouping->findings->observed_sites) {
        const struct observed_site *observed = *each;
        struct match *match = &grouping->matches[observed->index];
        VEC_EACH (site, &match->sites) {
            if (!observed->file || !str_equal((*site)->location.file_hash, observed->file->hash))
                continue;
            if (sites_hold(&match->by_reported_line, *site))
                *site = move_to_access(grouping, observed, *site);
            else if (match->method < MATCH_INLINED)
                site_update(grouping->code, *site, observed);
        }
    }
    rule_on_heirs(grouping);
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
            !reason_is_rule(ruling->verdict.reason));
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
                graph_join(grouping->graph, sites[0], sites[1]);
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
