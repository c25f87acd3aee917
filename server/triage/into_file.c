#include "server/triage/into_file.h"

#include "common/json_fields.h"
#include "server/baseline_file/update.h"
#include "server/baseline_file/upgrade.h"
#include "server/browse/races.h"
#include "server/races/race_state.h"
#include "server/store/graph_load.h"
#include "server/store/project_rules.h"
#include "server/store/projects.h"
#include "server/store/runs.h"
#include "server/store/stored_code.h"
#include "server/triage/steps.h"
#include "server/upload/checkout.h"

// An accept also brings the ignores that no file has been given, and to a new file all that people
// have decided.
static void ask_for_decided(struct triage *triage, struct map *asked, bool is_new_file) {
    struct race_graph *graph = triage_open(triage);
    id_vec decided = races_decided(triage->db, triage->arena, triage->project);
    VEC_EACH (id, &decided) {
        struct race *race = graph_load_race(graph, *id);
        if (!race)
            continue;
        bool takes_all = is_new_file && race_summarize(race).state != RACE_FIXED;
        VEC_EACH (site, &race->sites) {
            bool is_unfiled = site_apply(*site, &(struct event){.type = EVENT_IGNORE_FILED});
            if (is_unfiled || takes_all)
                map_entry(triage->arena, asked, MAP_KEY((*site)->id))->value = *site;
        }
    }
    triage_save(triage, graph);
}

static bool accept(struct triage *triage, const struct upload *upload,
                   const struct file_decision *decision, struct baseline_update *update,
                   struct error *err) {
    struct db *db = triage->db;
    struct acceptance acceptance = {.is_into_file = true};
    if (!triage_find_races(triage, &decision->races, err) ||
        !triage_find_run(triage, decision->run, upload->envelope.branch, &acceptance.run, err))
        return false;
    if (!acceptance.run && !upload->has_baseline)
        return error_set(err, ERR_NOT_FOUND, "there is no run to accept; `racebook run` makes one");
    update->rules =
        project_rules_for_file(db, triage->arena, triage->project, !upload->has_baseline);
    struct rules next = {0};
    VEC_EACH (rule, &update->rules.tests)
        VEC_PUSH(triage->arena, &next.tests, *rule);
    VEC_EACH (rule, &update->old->rules.tests)
        VEC_PUSH(triage->arena, &next.tests, *rule);
    acceptance.rules = &next;
    triage_accept(triage, &acceptance);
    update->asked = acceptance.covered;
    ask_for_decided(triage, &update->asked, !upload->has_baseline);
    update->accepted_tree = code_tree(update->code, run_tree(db, acceptance.run));
    update->undecided_paths = races_undecided_files(db, triage->arena, acceptance.run);
    return true;
}

// A race may be in the file alone, or there under an id that it had before a merge.
static bool find_in_either(struct triage *triage, const str_vec *ids,
                           struct baseline_update *update, struct error *err) {
    str_vec stored = {0};
    VEC_EACH (id, ids) {
        bool is_stored =
            browse_races_named(triage->db, triage->arena, triage->project, *id).count > 0;
        struct str name = is_stored ? STR("") : baseline_file_find_race(update->old, *id);
        VEC_PUSH(triage->arena, name.len > 0 ? &update->undone_names : &stored,
                 name.len > 0 ? name : *id);
    }
    return triage_find_races(triage, &stored, err);
}

static bool undo(struct triage *triage, const struct file_decision *decision,
                 struct baseline_update *update, struct error *err) {
    if (!find_in_either(triage, &decision->races, update, err))
        return false;
    id_vec named = triage->races;
    update->undoing = decision->action == FILE_UNACCEPT ? EVENT_UNACCEPT : EVENT_UNIGNORE;
    if (decision->action == FILE_UNACCEPT)
        triage_unaccept(triage);
    else if (!triage_reopen(triage, err))
        return false;
    struct race_graph *graph = triage_open(triage);
    VEC_EACH (id, &named) {
        const struct race *race = graph_load_race(graph, *id);
        bool is_still_accepted = false; // Only the accept of its return was taken back.
        for (size_t i = 0; race && i < race->sites.count; i++)
            is_still_accepted |= race->sites.items[i]->state.is_accepted;
        if (!race || (is_still_accepted && decision->action == FILE_UNACCEPT))
            continue;
        VEC_EACH (site, &race->sites)
            map_entry(triage->arena, &update->undone, MAP_KEY((*site)->id))->value = *site;
        str_vec names = browse_merged(triage->db, triage->arena, race->id);
        VEC_PUSH(triage->arena, &update->undone_names, race->name);
        VEC_EACH (name, &names)
            VEC_PUSH(triage->arena, &update->undone_names, *name);
    }
    return true;
}

static bool change_test_rule(const struct triage *triage, const struct file_decision *decision,
                             struct baseline_update *update, struct error *err) {
    struct rules stored = project_rules_load(triage->db, triage->arena, triage->project);
    bool is_added = decision->action == FILE_IGNORE;
    inside_rule_vec *rules = is_added ? &stored.tests : &update->old->rules.tests;
    size_t kept = 0, count = rules->count;
    VEC_EACH (rule, rules) {
        if (str_equal(rule->name, decision->in_test) == is_added)
            rules->items[kept++] = *rule;
    }
    rules->count = kept;
    if (is_added) {
        update->rules.tests = *rules;
        project_rule_note_filed(triage->db, triage->project, STR("in_test"), decision->in_test);
    }
    return (is_added ? kept > 0 : kept < count) ||
           error_set(err, ERR_NOT_FOUND, "%s has no in_test rule for %.*s",
                     is_added ? "the project" : "the baseline file", STR_ARG(decision->in_test));
}

static void load_races_of(struct race_graph *graph, const struct map *sites) {
    MAP_EACH (entry, sites)
        graph_load_race(graph, race_survivor(((struct site *)entry->value)->race)->id);
}

static void list_race(struct arena *arena, id_vec *races, struct map *listed, int64_t race) {
    if (race && map_add(arena, listed, MAP_KEY(race)))
        VEC_PUSH(arena, races, race);
}

// The file decides what is known, so the answer is about the file. An empty data folder takes all
// races for newly accepted, and none for accepted before.
static void list_changes(struct triage *triage, const struct baseline_update *update,
                         struct file_decision *decision, struct arena *arena) {
    struct map listed = {0};
    VEC_EACH (race, &triage->races)
        list_race(arena, &decision->changed, &listed, *race);
    VEC_EACH (name, &update->changed_races) {
        int64_t race = race_current(triage->db, race_find(triage->db, triage->project, *name));
        list_race(arena, &decision->changed, &listed, race);
        struct str passed_over = arena_format(arena, "Race %.*s was passed over", STR_ARG(*name));
        for (size_t i = triage->warnings.count; i-- > 0;) {
            if (str_starts(triage->warnings.items[i], passed_over))
                triage->warnings.items[i] = triage->warnings.items[--triage->warnings.count];
        }
    }
    if (decision->action == FILE_ACCEPT && update->changed_races.count == 0 &&
        triage->passed_over == 0)
        triage->warnings = (str_vec){0};
}

json_t *decide_into_file(struct engine *engine, struct upload *upload,
                         struct file_decision *decision, struct error *err) {
    SCOPED(arena_release) struct arena arena = {0};
    struct checkout checkout;
    if (!checkout_read(&arena, upload, &checkout, err))
        return NULL;
    SCOPED(store_return) struct db *db = store_write(engine->store);
    struct triage triage = {.db = db,
                            .arena = &arena,
                            .project = project_find(db, upload->project),
                            .now = decision->now,
                            .actor = decision->actor,
                            .note = decision->note};
    struct code code = code_open(&arena, db, triage.project, checkout.tree, 0);
    struct baseline_file empty = {.graph = {.arena = &arena}};
    struct baseline_update update = {.code = &code,
                                     .old = checkout.file ? checkout.file : &empty,
                                     .known = triage_open(&triage),
                                     .prune = decision->prune,
                                     .now = decision->now};
    bool ok = decision->in_test.len > 0         ? change_test_rule(&triage, decision, &update, err)
              : decision->action == FILE_ACCEPT ? accept(&triage, upload, decision, &update, err)
                                                : undo(&triage, decision, &update, err);
    if (!ok)
        return NULL;
    load_races_of(update.known, &update.asked);
    load_races_of(update.known, &update.undone);
    baseline_file_upgrade(&code, &update.old->graph, triage_open(&triage));
    struct baseline_file next;
    baseline_file_update(&update, &next);
    list_changes(&triage, &update, decision, &upload->arena);
    SCOPED(buffer_release) struct buffer text = {0};
    baseline_file_write(&text, &next);
    SCOPED(json_release)
    json_t *document =
        JSON_OBJECT_OF({"baseline", json_text(buffer_str(&text))},
                       {"added", json_integer((json_int_t)update.added)},
                       {"removed", json_integer((json_int_t)update.removed)},
                       {"pruned", json_integer((json_int_t)update.pruned)},
                       {"site_count", json_integer((json_int_t)next.graph.sites.count)},
                       {"warnings", json_texts(triage.warnings)});
    return store_commit(db, err) ? json_incref(document) : NULL;
}
