#include "server/triage/triage.h"

#include "server/judge/follow.h"
#include "server/store/graph_load.h"
#include "server/store/project_rules.h"
#include "server/store/projects.h"
#include "server/store/races.h"
#include "server/store/runs.h"
#include "server/store/stored_code.h"

#include <time.h>

enum { ADOPTION_MIN_ROUNDS = 5 };

static struct race_graph *open_graph(const struct triage *triage) {
    return graph_open(triage->db, triage->arena, triage->project, STR(""));
}

static void save_graph(const struct triage *triage, struct race_graph *graph) {
    graph_save(triage->db, graph, &(struct graph_saving){.project = triage->project});
}

static void record(const struct triage *triage, int64_t race, struct decision decision) {
    decision.actor = triage->actor;
    if (decision.note.len == 0)
        decision.note = triage->note;
    race_record(triage->db, race, &decision);
}

// Applies `known_by` to all that the race has at this moment. True if that changed anything.
static bool make_known(struct race *race, struct known_by known_by) {
    VEC_EACH (site, &race->sites) {
        struct known_by *own = &(*site)->known_by;
        (*site)->is_changed |= known_by.ignored_until > 0 || !own->is_accepted;
        race->is_changed |= (*site)->is_changed;
        own->is_accepted |= known_by.is_accepted;
        own->ignored_until =
            known_by.ignored_until > 0 ? known_by.ignored_until : own->ignored_until;
    }
    VEC_EACH (pair, &race->pairs) {
        struct known_by *own = &(*pair)->known_by;
        (*pair)->is_changed |= known_by.ignored_until > 0 || !own->is_accepted;
        race->is_changed |= (*pair)->is_changed;
        own->is_accepted |= known_by.is_accepted;
        own->ignored_until =
            known_by.ignored_until > 0 ? known_by.ignored_until : own->ignored_until;
    }
    return race->is_changed;
}

// The person has now seen the race's reports connect it with others.
static void merge_connected(struct race_graph *graph, struct race *race) {
    size_t count = race->pairs.count;
    struct pair **pairs = race->pairs.items;
    for (size_t i = 0; i < count; i++) {
        struct site *first = pairs[i]->sites.items[0];
        struct site *last = pairs[i]->sites.items[pairs[i]->sites.count - 1];
        if (pairs[i]->is_changed && !first->is_split && !last->is_split)
            graph_merge(graph, first->race, last->race);
    }
}

static struct code *code_of(const struct triage *triage, struct map *codes, int64_t tree) {
    struct map_entry *entry = map_entry(triage->arena, codes, MAP_KEY(tree));
    if (!entry->value) {
        entry->value = ARENA_NEW(triage->arena, struct code, 1);
        *(struct code *)entry->value =
            code_open_stored(triage->arena, triage->db, triage->project, tree);
    }
    return entry->value;
}

static void warn_of_few_runs(struct triage *triage, int64_t run) {
    int64_t rounds = run_rounds_of_code(triage->db, run);
    if (rounds >= ADOPTION_MIN_ROUNDS)
        return;
    VEC_PUSH(triage->arena, &triage->warnings,
             arena_format(triage->arena,
                          "This code has had %s, and one run rarely shows every race: later runs "
                          "of the same code may fail. `racebook run --repeat auto -- COMMAND` "
                          "repeats the tests until no more show; accept that run too.",
                          rounds == 1 ? "a single run" : "only a few runs"));
}

// Accepting a run must not turn green a pull request that has added a side to one of its races.
static bool is_others_to_accept(const struct triage *triage, const struct race *race, int64_t run) {
    VEC_EACH (pair, &race->pairs) {
        if (!(*pair)->known_by.is_accepted && !(*pair)->is_link)
            return !race_is_unaccepted_on_branch_of(triage->db, race->id, run);
    }
    return false;
}

void triage_accept(struct triage *triage, int64_t run) {
    bool is_whole_run = triage->races.count == 0;
    if (is_whole_run)
        triage->races = run_races(triage->db, triage->arena, run);
    struct race_graph *graph = open_graph(triage);
    struct map codes = {0};
    bool has_added = false;
    VEC_EACH (id, &triage->races) {
        struct race *race = graph_load_race(graph, *id);
        if (!race)
            continue;
        int64_t tree = is_whole_run ? run_tree(triage->db, run) : race_last_tree(triage->db, *id);
        struct code *code = code_of(triage, &codes, tree);
        bool is_news = !(is_whole_run && is_others_to_accept(triage, race, run)) &&
                       make_known(race, (struct known_by){.is_accepted = true});
        if (is_news || race->was_fixed)
            record(triage, *id, (struct decision){.action = "accept"});
        has_added |= is_news;
        race_set_accepted(triage->db, *id, tree);
        VEC_EACH (site, &race->sites) {
            if (site_locate(code, *site))
                site_refresh(code, *site, 0);
        }
    }
    VEC_EACH (id, &triage->races) {
        struct race *race = graph_load_race(graph, *id);
        if (race)
            merge_connected(graph, race);
    }
    save_graph(triage, graph);
    // Merging with a fixed race must not leave the accepted one regressed.
    VEC_EACH (race, &graph->races) {
        if ((*race)->merged_into)
            race_set_accepted(triage->db, race_survivor(*race)->id, 0);
    }
    if (is_whole_run && has_added)
        warn_of_few_runs(triage, run);
}

void triage_ignore(struct triage *triage, int64_t until) {
    struct race_graph *graph = open_graph(triage);
    VEC_EACH (id, &triage->races) {
        struct race *race = graph_load_race(graph, *id);
        if (race)
            make_known(race, (struct known_by){.ignored_until = until});
        race_set_ignored(triage->db, *id, race_last_tree(triage->db, *id), until, triage->note);
        record(triage, *id,
               (struct decision){.action = "ignore", .until = until == FOR_EVER ? 0 : until});
    }
    save_graph(triage, graph);
    triage_expire(triage->db);
}

void triage_resolve(struct triage *triage, struct str commit) {
    struct db *db = triage->db;
    if (commit.len == 0) {
        struct str base = project_base(db, triage->arena, triage->project);
        commit = run_commit(db, triage->arena, baseline_tip(db, triage->project, base));
    }
    VEC_EACH (race, &triage->races) {
        race_set_fixed(db, *race, commit);
        record(triage, *race, (struct decision){.action = "resolve", .commit = commit});
    }
}

bool triage_reopen(struct triage *triage, struct error *err) {
    VEC_EACH (race, &triage->races) {
        if (race_is_ignored_by_rule(triage->db, *race))
            return error_set(err, ERR_CONFLICT,
                             "this race is ignored by a rule for its library; "
                             "`racebook reopen --inside LIBRARY` removes the rule");
        race_set_open(triage->db, *race);
        record(triage, *race, (struct decision){.action = "reopen"});
    }
    return true;
}

void triage_note(struct triage *triage) {
    VEC_EACH (race, &triage->races)
        record(triage, *race, (struct decision){.action = "note"});
}

// The person's word stands for a report that connects the two, as far as both sides are accepted.
static void link_races(struct race_graph *graph, struct race *a, struct race *b) {
    struct pair link = {
        .race = a, .is_link = true, .is_changed = true, .known_by.is_accepted = true};
    VEC_PUSH(graph->arena, &link.sites, a->sites.items[0]);
    VEC_PUSH(graph->arena, &link.sites, b->sites.items[0]);
    graph_add_pair(graph, link);
}

bool triage_merge(struct triage *triage, struct error *err) {
    struct race_graph *graph = open_graph(triage);
    struct race *survivor = NULL;
    size_t merged = 0;
    bool has_regressed = false;
    VEC_EACH (id, &triage->races) {
        struct race *race = graph_load_race(graph, *id);
        if (!race || race == survivor || race->sites.count == 0)
            continue;
        has_regressed |= race->is_regressed;
        if (survivor && race->is_set != survivor->is_set)
            return error_set(err, ERR_CONFLICT, "a %.*s and a %.*s cannot be one race",
                             STR_ARG(survivor->kind), STR_ARG(race->kind));
        if (survivor) {
            struct str note = arena_format(triage->arena, "%.*s and %.*s%s%.*s",
                                           STR_ARG(survivor->name), STR_ARG(race->name),
                                           triage->note.len > 0 ? ": " : "", STR_ARG(triage->note));
            record(triage, race->id, (struct decision){.action = "merge", .note = note});
            if (!race->is_set)
                link_races(graph, survivor, race);
            merged++;
        }
        survivor = survivor ? graph_merge(graph, survivor, race) : race;
    }
    if (merged == 0)
        return error_set(err, ERR_INVALID, "merging needs two different races");
    VEC_EACH (site, &survivor->sites) {
        (*site)->is_changed |= (*site)->is_split;
        (*site)->is_split = false;
    }
    save_graph(triage, graph);
    // Only accepting ends a regression.
    if (!has_regressed)
        race_settle_merge(triage->db, survivor->id);
    return true;
}

// Moves the site, the pairs that it is in and, for a deadlock, their other sites.
static bool move_site(struct race_graph *graph, struct site *site, struct race *heir) {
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
    graph_sort_out(graph, race);
    VEC_EACH (pair, &race->pairs) {
        if (!(*pair)->is_link)
            return race->sites.count > 0;
    }
    return false;
}

bool triage_split(struct triage *triage, int64_t site_id, struct error *err) {
    struct race_graph *graph = open_graph(triage);
    struct race *race = graph_load_race(graph, race_of_site(triage->db, triage->project, site_id));
    struct site *site = NULL;
    for (size_t i = 0; race && i < race->sites.count; i++)
        site = race->sites.items[i]->id == site_id ? race->sites.items[i] : site;
    if (!site || (triage->races.count > 0 && triage->races.items[0] != race->id))
        return error_set(err, ERR_NOT_FOUND,
                         "the race has no site %lld; `racebook show` lists them",
                         (long long)site_id);
    struct race *heir =
        graph_add_race(graph, (struct race){.kind = race->kind, .is_set = race->is_set});
    if (!move_site(graph, site, heir))
        return error_set(err, ERR_CONFLICT,
                         "every report of the race %.*s has this site, so nothing would be left",
                         STR_ARG(race->name));
    save_graph(triage, graph);
    race_bequeath(triage->db, race->id, heir->id);
    race_gather_hits(triage->db, heir->id, race->id);
    struct str note = arena_format(triage->arena, "%.*s left %.*s for %.*s%s%.*s",
                                   STR_ARG(location_describe(triage->arena, &site->location)),
                                   STR_ARG(race->name), STR_ARG(heir->name),
                                   triage->note.len > 0 ? ": " : "", STR_ARG(triage->note));
    triage->races = (id_vec){0};
    VEC_PUSH(triage->arena, &triage->races, race->id);
    VEC_PUSH(triage->arena, &triage->races, heir->id);
    VEC_EACH (id, &triage->races) {
        race_recount(triage->db, *id);
        record(triage, *id, (struct decision){.action = "split", .note = note});
    }
    return true;
}

void triage_apply_rules(struct db *db, int64_t project) {
    SCOPED(arena_release) struct arena arena = {0};
    struct rules rules = project_rules_load(db, &arena, project);
    id_vec races = project_races_inside(db, &arena, project);
    VEC_EACH (race, &races)
        project_rules_apply(db, &rules, *race, time(NULL));
}

void triage_expire(struct db *db) {
    SCOPED(arena_release) struct arena arena = {0};
    id_vec races = races_expired(db, &arena, time(NULL));
    VEC_EACH (race, &races) {
        race_end_ignore(db, *race);
        race_record(db, *race, &(struct decision){.action = "expired"});
    }
    id_vec projects = project_rules_expire(db, &arena, time(NULL));
    VEC_EACH (project, &projects)
        triage_apply_rules(db, *project);
}
