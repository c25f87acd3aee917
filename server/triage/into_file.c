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
#include "server/store/seen_in.h"
#include "server/store/stored_code.h"
#include "server/triage/mirror.h"
#include "server/triage/ratchet.h"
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
            bool is_unfiled = state_is_ignored(&(*site)->state, triage->now) &&
                              site_apply(*site, &(struct event){.type = EVENT_IGNORE_FILED});
            if (is_unfiled || takes_all)
                map_entry(triage->arena, asked, MAP_KEY((*site)->id))->value = *site;
        }
    }
    triage_save(triage, graph);
}

// The store stays as it is, as a race that only passed there may be failing its baseline.
static void accept_for_file_alone(struct triage *triage, struct race_graph *known,
                                  struct baseline_update *update) {
    const struct event event = {.type = EVENT_ACCEPT, .now = triage->now};
    VEC_EACH (id, &update->asked_pairs) {
        struct pair *pair = graph_load_pair(known, *id);
        if (!pair)
            continue;
        pair_apply(pair, &event);
        sites_apply(&pair->sites, &event);
        VEC_EACH (site, &pair->sites)
            map_entry(triage->arena, &update->asked, MAP_KEY((*site)->id))->value = *site;
    }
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
    update->reason = decision->note;
    ask_for_decided(triage, &update->asked, !upload->has_baseline);
    update->asked_pairs = acceptance.file_pairs;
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
        VEC_PUSH(triage->arena, name.len > 0 ? &update->named_ids : &stored,
                 name.len > 0 ? name : *id);
    }
    return triage_find_races(triage, &stored, err);
}

static bool decide_in_store(struct triage *triage, const struct file_decision *decision,
                            struct event *event, struct error *err) {
    struct str commit = {0};
    switch (decision->action) {
    case FILE_UNACCEPT:
        event->type = EVENT_UNACCEPT;
        triage_unaccept(triage, true);
        return true;
    case FILE_IGNORE:
        *event = (struct event){.type = EVENT_IGNORE, .ignore = {decision->until, decision->note}};
        triage_ignore(triage, decision->until, false);
        return true;
    case FILE_RESOLVE:
        event->type = EVENT_RESOLVE;
        if (!triage_find_commit(triage, decision->commit, &commit, err))
            return false;
        triage_resolve(triage, commit);
        return true;
    default:
        event->type = EVENT_UNIGNORE;
        return triage_reopen(triage, err);
    }
}

static void add_sites(struct arena *arena, struct map *rows, const struct race *race) {
    VEC_EACH (site, &race->sites)
        map_entry(arena, rows, MAP_KEY((*site)->id))->value = *site;
}

static bool is_fixed(const struct race *race) {
    return race && race_summarize(race).state == RACE_FIXED;
}

static bool decide_named(struct triage *triage, const struct file_decision *decision,
                         struct baseline_update *update, struct error *err) {
    if (!find_in_either(triage, &decision->races, update, err))
        return false;
    id_vec named = triage->races;
    struct race_graph *before = triage_open(triage);
    VEC_EACH (id, &named)
        graph_load_race(before, *id);
    if (!decide_in_store(triage, decision, &update->event, err))
        return false;
    struct race_graph *graph = triage_open(triage);
    VEC_EACH (id, &named) {
        struct race *race = graph_load_race(graph, *id);
        if (!race)
            continue;
        bool is_unresolved = is_fixed(graph_load_race(before, *id)) && !is_fixed(race);
        if ((decision->action == FILE_IGNORE && decision->until > triage->now) || is_unresolved) {
            sites_apply(&race->sites, &(struct event){.type = EVENT_IGNORE_FILED});
            add_sites(triage->arena, &update->asked, race);
        }
        add_sites(triage->arena, &update->named, race);
        str_vec names = browse_merged(triage->db, triage->arena, race->id);
        VEC_PUSH(triage->arena, &update->named_ids, race->name);
        VEC_EACH (name, &names)
            VEC_PUSH(triage->arena, &update->named_ids, *name);
    }
    triage_save(triage, graph);
    return true;
}

static bool decide(struct triage *triage, const struct upload *upload,
                   const struct file_decision *decision, struct baseline_update *update,
                   struct error *err) {
    if (decision->action == FILE_ACCEPT)
        return accept(triage, upload, decision, update, err);
    if (decision->action != FILE_RULES)
        return decide_named(triage, decision, update, err);
    update->rules = project_rules_for_file(triage->db, triage->arena, triage->project, false);
    update->dropped_rule_type = decision->rule_type;
    update->dropped_rules = decision->dropped_rules;
    return true;
}

static void find_fixed(struct triage *triage, struct str branch, struct baseline_update *update) {
    struct ratchet ratchet = {triage->db, update->code,
                              runs_counted(triage->db, triage->arena, triage->project, branch)};
    VEC_EACH (race, &update->old->graph.races) {
        id_vec stored = twins_races_of(triage->arena, &update->twins, *race);
        int64_t namesake = race_find(triage->db, triage->project, baseline_file_race_id(*race));
        if (namesake)
            VEC_PUSH(triage->arena, &stored, race_current(triage->db, namesake));
        int64_t left = ratchet_rounds_left(&ratchet, *race, &stored);
        const struct placed_site *first = twins_place_of(&update->twins, (*race)->sites.items[0]);
        if (left == 0 ||
            (left != RATCHET_NEVER && first->twin && is_fixed(first->twin->site->race)))
            map_entry(triage->arena, &update->fixed, MAP_KEY(*race))->value = *race;
        else if (left != RATCHET_NEVER && !first->is_gone)
            triage_warn(triage, *race,
                        arena_format(triage->arena,
                                     "stays: its code has changed, but it takes %lld more clean "
                                     "round%s to call it fixed.",
                                     (long long)left, left == 1 ? "" : "s"));
    }
}

struct evidence_source {
    struct db *db;
    struct code *code;
};

static evidence_vec evidence_of(void *context, const struct site *site) {
    const struct evidence_source *source = context;
    return ratchet_evidence(source->db, source->code, site->race->id);
}

static str_vec callers_of(void *context, const struct site *site) {
    const struct evidence_source *source = context;
    return site_callers(source->db, source->code->arena, site->id);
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
                                     .context = &(struct evidence_source){db, &code},
                                     .evidence_of = evidence_of,
                                     .callers_of = callers_of,
                                     .old = checkout.file ? checkout.file : &empty,
                                     .takes_all = !checkout.file || decision->action == FILE_REOPEN,
                                     .prune = decision->prune,
                                     .now = decision->now};
    if (!decide(&triage, upload, decision, &update, err))
        return NULL;
    struct race_graph *known = triage_open(&triage);
    accept_for_file_alone(&triage, known, &update);
    load_races_of(known, &update.asked);
    load_races_of(known, &update.named);
    baseline_file_upgrade(&code, &update.old->graph, triage_open(&triage));
    update.twins = twins_find(&code, update.old, known);
    if (decision->prune)
        find_fixed(&triage, upload->envelope.branch, &update);
    struct baseline_file next;
    baseline_file_update(&update, &next);
    list_changes(&triage, &update, decision, &upload->arena);
    if (checkout.file && checkout.file->format < BASELINE_FILE_FORMAT)
        VEC_PUSH(&arena, &triage.warnings,
                 STR("The baseline file was in format 1, and has been rewritten whole in format 2. "
                     "Everyone who runs racebook here needs a release that reads it."));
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

bool mirror_file(struct engine *engine, struct upload *upload, int64_t now, struct error *err) {
    SCOPED(arena_release) struct arena arena = {0};
    struct checkout checkout;
    if (!checkout_read(&arena, upload, &checkout, err))
        return false;
    if (!checkout.file)
        return error_set(err, ERR_INVALID, "the upload has no baseline file to mirror");
    SCOPED(store_return) struct db *db = store_write(engine->store);
    struct triage triage = {
        .db = db, .arena = &arena, .project = project_ensure(db, upload->project), .now = now};
    struct code code = code_open(&arena, db, triage.project, checkout.tree,
                                 upload_tree_store(&upload->tree, db, triage.project));
    triage_mirror(&triage, &code, checkout.file);
    return store_commit(db, err);
}
