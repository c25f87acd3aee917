#include "server/races/split.h"

#include <stdlib.h>

static int compare_ids(const void *a, const void *b) {
    const int64_t *left = a, *right = b;
    return (*left > *right) - (*left < *right);
}

id_vec split_leaving_parts(struct arena *arena, const struct site *site) {
    id_vec parts = {0};
    struct map listed = {0};
    VEC_EACH (other, &site->race->sites) {
        int64_t part = (*other)->part;
        if (part && (!site->part || part == site->part) && map_add(arena, &listed, MAP_KEY(part)))
            VEC_PUSH(arena, &parts, part);
    }
    VEC_SORT(&parts, compare_ids);
    return parts;
}

static bool is_of_parts(const struct site *site, const id_vec *parts) {
    return bsearch(&site->part, parts->items, parts->count, sizeof(int64_t), compare_ids) != NULL;
}

static bool has_reports(const struct race *race) {
    VEC_EACH (pair, &race->pairs) {
        if (!(*pair)->is_link)
            return race->sites.count > 0;
    }
    return false;
}

// Hands over the sites and pairs that were given another `race`.
static bool hand_over(struct race_graph *graph, struct race *race, struct race *heir) {
    struct race before = *race;
    race->sites = (site_vec){0};
    race->pairs = (pair_vec){0};
    race->is_changed = heir->is_changed = true;
    heir->is_known = race->is_known;
    heir->is_quiet = race->is_quiet = false;
    heir->has_rule = race->has_rule;
    heir->rule_reason = race->rule_reason;
    VEC_EACH (site, &before.sites) {
        (*site)->is_changed |= (*site)->race != race;
        VEC_PUSH(graph->arena, &(*site)->race->sites, *site);
    }
    VEC_EACH (pair, &before.pairs) {
        (*pair)->is_changed |= (*pair)->race != race;
        if (!(*pair)->is_dropped)
            VEC_PUSH(graph->arena, &(*pair)->race->pairs, *pair);
    }
    return has_reports(race) && has_reports(heir);
}

static bool has_site_in(const struct pair *pair, const struct race *race) {
    VEC_EACH (site, &pair->sites) {
        if ((*site)->race == race)
            return true;
    }
    return false;
}

// A report between the two goes with the heir, unless the race needs it to have any.
static void divide_pairs(struct race *race, struct race *heir) {
    bool has_own = false;
    VEC_EACH (pair, &race->pairs)
        has_own |= !(*pair)->is_link && !has_site_in(*pair, heir);
    VEC_EACH (each, &race->pairs) {
        struct pair *pair = *each;
        bool is_between = has_site_in(pair, race) && has_site_in(pair, heir);
        pair->is_dropped = is_between && pair->is_link;
        if (is_between ? has_own : has_site_in(pair, heir))
            pair->race = heir;
        // Or the next run would join them again.
        for (size_t i = 0; is_between && !pair->is_link && i < pair->sites.count; i++)
            pair->sites.items[i]->is_split |= pair->sites.items[i]->race == heir;
    }
}

bool split_parts(struct race_graph *graph, struct race *race, const id_vec *parts,
                 struct race *heir) {
    VEC_EACH (each, &race->sites) {
        struct site *site = *each;
        if (!is_of_parts(site, parts))
            continue;
        site->race = heir;
        if (site->part == heir->id)
            site->part = 0;
    }
    divide_pairs(race, heir);
    return hand_over(graph, race, heir);
}

bool split_site(struct race_graph *graph, struct site *site, struct race *heir) {
    struct race *race = site->race;
    site->race = heir;
    site->is_split = true;
    VEC_EACH (pair, &site->pairs) {
        if ((*pair)->race != race || (*pair)->is_link)
            continue;
        (*pair)->race = heir;
        for (size_t i = 0; race->is_set && i < (*pair)->sites.count; i++)
            (*pair)->sites.items[i]->race = heir;
    }
    VEC_EACH (each, &race->sites) {
        if ((*each)->race == heir)
            (*each)->part = 0;
    }
    return hand_over(graph, race, heir);
}

bool split_parts_is_possible(const struct race *race, const id_vec *parts) {
    bool has_staying_site = false;
    VEC_EACH (site, &race->sites)
        has_staying_site |= !is_of_parts(*site, parts);
    bool has_staying = false, has_leaving = false, has_between = false;
    VEC_EACH (pair, &race->pairs) {
        if ((*pair)->is_link)
            continue;
        bool stays = false, leaves = false;
        VEC_EACH (site, &(*pair)->sites) {
            if ((*site)->race == race)
                *(is_of_parts(*site, parts) ? &leaves : &stays) = true;
        }
        *(!leaves ? &has_staying : stays ? &has_between : &has_leaving) = true;
    }
    // Reports between the two go to one that has none of its own.
    return has_staying_site && has_staying + has_leaving + has_between >= 2;
}

bool split_site_is_possible(const struct site *site) {
    const struct race *race = site->race;
    size_t leaving = 0, all = 0;
    VEC_EACH (pair, &site->pairs)
        leaving += (*pair)->race == race && !(*pair)->is_link;
    for (size_t i = 0; i < race->pairs.count && all <= leaving; i++)
        all += !race->pairs.items[i]->is_link;
    return leaving > 0 && all > leaving && race->sites.count > 1;
}
