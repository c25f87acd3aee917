// Merging and splitting. They move sites between races, and change no site's state.
#include "server/races/split.h"
#include "server/store/graph_load.h"
#include "server/store/splits.h"
#include "server/triage/steps.h"

static bool has_undecided_collision(const struct race *race, const struct race *other,
                                    int64_t now) {
    VEC_EACH (pair, &race->pairs) {
        VEC_EACH (site, &(*pair)->sites) {
            if ((*site)->race == other && !state_is_decided(&(*pair)->state, now))
                return true;
        }
    }
    return false;
}

// The person's word stands for a report that connects the two, as far as both sides are accepted.
// Where there has been such a report, only a decision about it lets it pass.
static void link_races(struct race_graph *graph, struct race *a, struct race *b, int64_t now) {
    if (has_undecided_collision(a, b, now) || has_undecided_collision(b, a, now))
        return;
    struct pair link = {.race = a, .is_link = true, .is_changed = true, .state.is_accepted = true};
    VEC_PUSH(graph->arena, &link.sites, a->sites.items[0]);
    VEC_PUSH(graph->arena, &link.sites, b->sites.items[0]);
    graph_add_pair(graph, link);
}

static struct str with_note(const struct triage *triage, struct str text) {
    return arena_format(triage->arena, "%.*s%s%.*s", STR_ARG(text),
                        triage->note.len > 0 ? ": " : "", STR_ARG(triage->note));
}

bool triage_merge(struct triage *triage, struct error *err) {
    struct race_graph *graph = triage_open(triage);
    race_vec races = triage_take_races(triage, graph);
    if (races.count < 2)
        return error_set(err, ERR_INVALID, "merging needs two different races");
    struct race *survivor = races.items[0];
    str_vec notes = {0};
    for (size_t i = 1; i < races.count; i++) {
        struct race *race = races.items[i];
        if (race->is_set != survivor->is_set)
            return error_set(err, ERR_CONFLICT, "a %.*s and a %.*s cannot be one race",
                             STR_ARG(survivor->kind), STR_ARG(race->kind));
        VEC_PUSH(triage->arena, &notes,
                 with_note(triage, arena_format(triage->arena, "%.*s and %.*s",
                                                STR_ARG(survivor->name), STR_ARG(race->name))));
        if (!race->is_set)
            link_races(graph, survivor, race, triage->now);
        survivor = graph_merge(graph, survivor, race);
    }
    VEC_EACH (site, &survivor->sites) {
        (*site)->is_changed |= (*site)->is_split;
        (*site)->is_split = false;
    }
    triage_save(triage, graph);
    VEC_EACH (note, &notes)
        triage_record(triage, survivor->id, (struct decision){.action = "merge", .note = *note});
    triage->races.count = 1;
    triage_apply_rules(triage->db, triage->project, triage->now);
    return true;
}

static struct site *find_site(const struct race *race, int64_t id) {
    for (size_t i = 0; race && i < race->sites.count; i++) {
        if (race->sites.items[i]->id == id)
            return race->sites.items[i];
    }
    return NULL;
}

// Gives the race that now has the rest of the sites; NULL if one of the two would have no reports.
static struct race *divide(struct triage *triage, struct race_graph *graph, struct site *site) {
    struct race *race = site->race;
    id_vec parts = site_leaving_parts(triage->db, triage->arena, site);
    struct race *heir =
        parts.count > 0
            ? graph_load_race(graph, parts.items[0])
            : graph_add_race(graph, (struct race){.kind = race->kind, .is_set = race->is_set});
    if (!heir ||
        !(parts.count > 0 ? split_parts(graph, race, &parts, heir) : split_site(graph, site, heir)))
        return NULL;
    triage_save(triage, graph);
    if (parts.count > 0)
        race_unmerge(triage->db, race->id, &parts);
    else
        race_copy_history(triage->db, race->id, heir->id);
    race_gather_hits(triage->db, heir->id, race->id);
    return heir;
}

bool triage_split(struct triage *triage, int64_t site_id, struct error *err) {
    struct race_graph *graph = triage_open(triage);
    struct race *race = graph_load_race(graph, race_of_site(triage->db, triage->project, site_id));
    struct site *site = find_site(race, site_id);
    if (!site || (triage->races.count > 0 && triage->races.items[0] != race->id))
        return error_set(err, ERR_NOT_FOUND,
                         "the race has no site %lld; `racebook show` lists them",
                         (long long)site_id);
    const struct race *heir = divide(triage, graph, site);
    if (!heir)
        return error_set(err, ERR_CONFLICT,
                         "the race %.*s has no report without this site, or none with it, so "
                         "nothing would be left to one of the two",
                         STR_ARG(race->name));
    struct str note = heir->is_fresh
                          ? arena_format(triage->arena, "%.*s left %.*s for %.*s",
                                         STR_ARG(location_describe(triage->arena, &site->location)),
                                         STR_ARG(race->name), STR_ARG(heir->name))
                          : arena_format(triage->arena, "%.*s and %.*s are apart again",
                                         STR_ARG(race->name), STR_ARG(heir->name));
    triage->races = (id_vec){0};
    const int64_t ids[] = {race->id, heir->id};
    for (size_t i = 0; i < COUNT(ids); i++) {
        race_recount(triage->db, ids[i]);
        triage_record(triage, ids[i],
                      (struct decision){.action = "split", .note = with_note(triage, note)});
    }
    triage_apply_rules(triage->db, triage->project, triage->now);
    return true;
}
