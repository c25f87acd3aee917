#include "server/triage/mirror.h"

#include "server/baseline_file/twins.h"
#include "server/races/race_state.h"
#include "server/store/graph_load.h"
#include "server/store/mirrored.h"
#include "server/store/project_rules.h"
#include "server/triage/steps.h"

struct mirror {
    struct triage *triage;
    struct race_graph *graph;
    struct twins twins;
    struct map ids;   // Each of the file's ids to the store's race for it, if there is one yet.
    struct map sites; // A set of the store's sites that the file has.
    int64_t tree;
};

static struct race *stored_race(const struct mirror *mirror, const struct race *listed) {
    struct race *race = map_get(&mirror->ids, baseline_file_race_id(listed));
    return race ? race_survivor(race) : NULL;
}

static void apply(const struct mirror *mirror, struct site *site, enum event_type type,
                  struct ignore ignore) {
    site_apply(
        site, &(struct event){
                  .type = type, .now = mirror->triage->now, .is_unlisted = true, .ignore = ignore});
}

// An ignore that no file has been given yet is waiting for the next accept.
static void take_state(const struct mirror *mirror, struct site *site, const struct state *listed) {
    struct ignore ignore = {listed->ignore.until, listed->ignore.reason, .is_filed = true};
    const struct ignore *own = &site->state.ignore;
    bool keeps_ignore = own->until > 0 && !own->is_filed;
    bool has_same_ignore = own->until == ignore.until && str_equal(own->reason, ignore.reason);
    if (!keeps_ignore && (!has_same_ignore || site->state.is_accepted != listed->is_accepted))
        apply(mirror, site, EVENT_UNIGNORE, ignore);
    if (site->state.is_accepted != listed->is_accepted)
        apply(mirror, site, listed->is_accepted ? EVENT_ACCEPT : EVENT_UNACCEPT, ignore);
    if (own->until == 0 && state_is_ignored(listed, mirror->triage->now)) {
        apply(mirror, site, EVENT_IGNORE, ignore);
        apply(mirror, site, EVENT_IGNORE_FILED, ignore);
    }
}

// Those that the store has of it become one race, unless a person has parted them.
static struct race *gather(struct mirror *mirror, const struct race *listed) {
    struct race *race = stored_race(mirror, listed);
    VEC_EACH (site, &listed->sites) {
        const struct placed_site *twin = twins_place_of(&mirror->twins, *site)->twin;
        if (twin && !(race && twin->site->is_split))
            race = race ? graph_merge(mirror->graph, race, twin->site->race) : twin->site->race;
    }
    struct str id = baseline_file_race_id(listed);
    if (!race)
        race = graph_add_race(
            mirror->graph,
            (struct race){.name = id, .kind = listed->kind, .is_set = listed->is_set});
    map_entry(mirror->triage->arena, &mirror->ids, id)->value = race;
    return race;
}

static void link_sites(const struct mirror *mirror, struct race *race, struct site *const *sites,
                       size_t count) {
    struct pair *pair = graph_find_pair(mirror->graph, sites, count);
    if (!pair) {
        struct pair link = {.race = race, .is_link = true, .is_changed = true};
        for (size_t i = 0; i < count; i++)
            VEC_PUSH(mirror->graph->arena, &link.sites, sites[i]);
        pair = graph_add_pair(mirror->graph, link);
    }
    if (sites[0]->state.is_accepted)
        pair_apply(pair, &(struct event){.type = EVENT_ACCEPT, .now = mirror->triage->now});
}

static void take_race(struct mirror *mirror, const struct race *listed) {
    struct race *race = gather(mirror, listed);
    site_vec sites = {0};
    VEC_EACH (each, &listed->sites) {
        const struct placed_site *placed = twins_place_of(&mirror->twins, *each);
        // Where the code is gone, nothing tells whether the store has the site.
        if (placed->same_as || (!placed->twin && placed->is_gone && race->id))
            continue;
        struct site *site =
            placed->twin
                ? placed->twin->site
                : graph_add_site(mirror->graph, (struct site){.race = race,
                                                              .location = placed->now.location,
                                                              .anchor = placed->now.anchor,
                                                              .tree = mirror->tree,
                                                              .is_changed = true});
        take_state(mirror, site, &(*each)->state);
        map_entry(mirror->triage->arena, &mirror->sites, MAP_KEY(site))->value = site;
        if (site->race == race)
            VEC_PUSH(mirror->triage->arena, &sites, site);
    }
    if (listed->is_set && sites.count > 0 && sites.count == listed->sites.count)
        link_sites(mirror, race, sites.items, sites.count);
    for (size_t i = sites.count > 1; i < sites.count && !listed->is_set; i++)
        link_sites(mirror, race, (struct site *[]){sites.items[0], sites.items[i]}, 2);
    race_align_ignores(race, mirror->triage->now);
}

// False if the file still has some of the race.
static bool release_race(const struct mirror *mirror, struct race *race) {
    struct db *db = mirror->triage->db;
    bool is_named = map_get(&mirror->ids, race->name);
    bool is_released = !is_named;
    VEC_EACH (each, &race->sites) {
        struct site *site = *each;
        const struct placed_site *placed = twins_place_of(&mirror->twins, site);
        if (map_get(&mirror->sites, MAP_KEY(site)) || (is_named && placed && placed->is_gone)) {
            is_released = false;
        } else if (site_is_mirrored(db, site->id)) {
            site_set_mirrored(db, site->id, false);
            // Reopening a resolved race brings back what was decided about it.
            if (!state_has_fix(&site->state))
                take_state(mirror, site, &(struct state){0});
        }
    }
    race_align_ignores(race, mirror->triage->now);
    return is_released;
}

// Such a part keeps its id, which a split gives back.
static bool has_part(const struct race *race, int64_t part) {
    VEC_EACH (site, &race->sites) {
        if ((*site)->part == part)
            return true;
    }
    return false;
}

static void note_race(const struct mirror *mirror, const struct race *listed) {
    struct db *db = mirror->triage->db;
    struct race *race = stored_race(mirror, listed);
    VEC_EACH (evidence, &listed->sites.items[0]->listing->evidence)
        race_take_evidence(db, mirror->triage->project, race->id, evidence);
    struct str id = baseline_file_race_id(listed);
    int64_t holder = race_find(db, mirror->triage->project, id);
    if (!map_get(&mirror->ids, race->name) &&
        (!holder || (race_current(db, holder) == race->id && !has_part(race, holder)))) {
        race_rename(db, race->id, id);
        race->name = id;
        race->is_changed = true;
    }
}

void triage_mirror(struct triage *triage, struct code *code, struct baseline_file *file) {
    struct db *db = triage->db;
    struct mirror mirror = {.triage = triage, .graph = triage_open(triage), .tree = code->tree_id};
    id_vec before = races_mirrored(db, triage->arena, triage->project);
    VEC_EACH (race, &before)
        graph_load_race(mirror.graph, *race);
    VEC_EACH (listed, &file->graph.races) {
        struct str id = baseline_file_race_id(*listed);
        struct race *race =
            graph_load_race(mirror.graph, race_current(db, race_find(db, triage->project, id)));
        if (race && race->is_set == (*listed)->is_set)
            map_entry(triage->arena, &mirror.ids, id)->value = race;
    }
    mirror.twins = twins_find(code, file, mirror.graph);
    VEC_EACH (listed, &file->graph.races)
        take_race(&mirror, *listed);
    id_vec released = {0};
    VEC_EACH (id, &before) {
        struct race *race = graph_load_race(mirror.graph, *id);
        if (race && !race->merged_into && release_race(&mirror, race))
            VEC_PUSH(triage->arena, &released, *id);
    }
    triage_save(triage, mirror.graph);
    MAP_EACH (entry, &mirror.sites)
        site_set_mirrored(db, ((const struct site *)entry->value)->id, true);
    VEC_EACH (listed, &file->graph.races)
        note_race(&mirror, *listed);
    triage_save(triage, mirror.graph);
    VEC_EACH (race, &released)
        race_delete_unseen(db, *race);
    project_rules_mirror(db, triage->project, &file->rules);
    triage_apply_rules(db, triage->project, triage->now);
}
