#include "server/races/group.h"

#include "common/buffer.h"

static struct site *add_site(const struct grouping *grouping, const struct place *place,
                             struct race *race) {
    struct book *book = grouping->book;
    if (!race)
        race = book_add_race(
            book, (struct race){.kind = place->spot.kind, .is_set = !place->is_collision});
    struct site *site = book_add_site(book, (struct site){
                                                .race = race,
                                                .spot = place->spot,
                                                .tree = grouping->code->tree_id,
                                                .is_changed = true,
                                            });
    site_anchor(grouping->code, site, place->file);
    race->is_changed = true;
    return site;
}

static struct pair *add_pair(struct book *book, struct race *race, struct site *const *sites,
                             size_t count) {
    struct pair pair = {.race = race, .is_changed = true};
    for (size_t i = 0; i < count; i++)
        VEC_PUSH(book->arena, &pair.sites, sites[i]);
    race->is_changed = true;
    return book_add_pair(book, pair);
}

static void take_names(struct site *site, const struct place *place) {
    // An inlined frame knows less of its function than the site does.
    if (place->spot.inlined_into.len > 0 ||
        (str_equal(site->spot.function, place->spot.function) && site->spot.inlined_into.len == 0))
        return;
    site->spot.function = place->spot.function;
    site->spot.callee = place->spot.callee;
    site->spot.inlined_into = STR("");
    site->is_changed = true;
}

// A build with lines shows a site that was known by its function alone. The line takes over what
// was decided, and from then on the old site vouches for no other line of a changed file.
static struct site *add_heir(const struct grouping *grouping, const struct place *place,
                             struct site *old) {
    struct site *sites[] = {old, add_site(grouping, place, old->race)};
    struct pair *link = add_pair(grouping->book, old->race, sites, COUNT(sites));
    link->is_link = true;
    link->cover = sites[1]->cover = old->cover;
    old->spot.precision = PRECISION_INLINED;
    old->is_changed = true;
    return sites[1];
}

static void refresh_by_function(const struct grouping *grouping, const struct place *place,
                                struct match *match) {
    struct site *site = match->sites.items[0];
    if (place->spot.precision != PRECISION_LINE || !place->is_collision)
        return;
    if (site->spot.precision != PRECISION_LINE) {
        if (!place_has_source(grouping->code, place))
            return;
        match->sites.items[0] = add_heir(grouping, place, site);
    } else if (site->anchor.tokens.len == 0 &&
               (site->spot.line != place->spot.line || place->file)) {
        site->spot = place->spot;
        site->is_changed = true;
        site_anchor(grouping->code, site, place->file);
    }
}

static void refresh_place(const struct grouping *grouping, const struct place *place) {
    struct match *match = &grouping->matches[place->index];
    VEC_EACH (each, &match->sites) {
        struct site *site = *each;
        if ((!grouping->is_baseline && site->race->is_known) || match->rule == RULE_INLINED)
            continue;
        if (match->rule == RULE_FUNCTION) {
            refresh_by_function(grouping, place, match);
            return;
        }
        bool is_current = str_equal(site->spot.file_hash, place->file->hash) &&
                          str_equal(site->spot.path, place->file->path);
        if (!is_current && site_land(grouping->code, site) &&
            landing_has_line(&site->landing, place->spot.line))
            site_refresh(grouping->code, site, place->spot.line);
        else if (is_current && site->anchor.tokens.len == 0)
            site_anchor(grouping->code, site, place->file);
        if (match->sites.count == 1)
            take_names(site, place);
    }
}

void group_refresh(const struct grouping *grouping) {
    VEC_EACH (place, &grouping->findings->places)
        refresh_place(grouping, *place);
    VEC_EACH (each, &grouping->findings->all) {
        const struct finding *finding = *each;
        for (size_t side = 0; finding->is_collision && side < finding->sides.count; side++) {
            const struct match *match = &grouping->matches[finding->sides.items[side].place->index];
            if (match->rule == RULE_FUNCTION)
                grouping->rulings[finding->index].sites[side] = match->sites.items[0];
        }
    }
}

static void add_missing_sites(const struct grouping *grouping, const struct finding *finding) {
    struct ruling *ruling = &grouping->rulings[finding->index];
    for (size_t side = 0; side < finding->sides.count; side++) {
        const struct place *place = finding->sides.items[side].place;
        site_vec *sites = &grouping->matches[place->index].sites;
        if (sites->count == 0)
            VEC_PUSH(grouping->book->arena, sites, add_site(grouping, place, NULL));
        if (!ruling->sites[side])
            ruling->sites[side] = sites->items[0];
    }
}

static bool is_guess(const struct grouping *grouping, const struct side *side) {
    const struct match *match = &grouping->matches[side->place->index];
    return match->rule == RULE_FUNCTION && !match->is_same_line;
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
           (grouping->is_baseline && ruling->verdict.rule != RULE_FUNCTION &&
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
                book_merge(grouping->book, sites[0]->race, sites[1]->race);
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
        if (ruling->verdict.rule == RULE_FUNCTION) { // It proves no connection, so it leaves none.
            sites += is_second;
            count = 1;
        }
    }
    ruling->pair = book_find_pair(grouping->book, sites, count);
    if (!ruling->pair)
        ruling->pair = add_pair(grouping->book, race, sites, count);
}

static void pair_set(const struct grouping *grouping, const struct finding *finding,
                     struct map *added) {
    struct ruling *ruling = &grouping->rulings[finding->index];
    if (ruling->pair)
        return;
    SCOPED(buffer_release) struct buffer key = {0};
    VEC_EACH (side, &finding->sides)
        buffer_add(&key, MAP_KEY(side->place->index));
    struct map_entry *entry = map_entry(grouping->book->arena, added, buffer_str(&key));
    if (!entry->value) {
        for (size_t side = 0; side < finding->sides.count; side++)
            ruling->sites[side] = add_site(grouping, finding->sides.items[side].place,
                                           side > 0 ? ruling->sites[0]->race : NULL);
        entry->value =
            add_pair(grouping->book, ruling->sites[0]->race, ruling->sites, finding->sides.count);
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
