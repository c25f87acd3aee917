#include "server/triage/accept_into_file.h"

#include "common/json_fields.h"
#include "server/baseline_file/update.h"
#include "server/baseline_file/upgrade.h"
#include "server/store/graph_load.h"
#include "server/store/project_rules.h"
#include "server/store/projects.h"
#include "server/store/races.h"
#include "server/store/runs.h"
#include "server/store/stored_code.h"
#include "server/triage/triage.h"
#include "server/upload/checkout.h"

#include <time.h>

static json_t *update_file(struct triage *triage, const struct checkout *checkout, int64_t run,
                           bool prune) {
    struct db *db = triage->db;
    struct arena *arena = triage->arena;
    struct code code = code_open(arena, db, triage->project, checkout->tree, 0);
    struct race_graph *known = graph_open(db, arena, triage->project, STR(""));
    id_vec decided = races_decided(db, arena, triage->project);
    VEC_EACH (race, &decided)
        graph_load_race(known, *race);
    struct rules rules = project_rules_load(db, arena, triage->project);
    str_vec undecided = races_undecided_files(db, arena, run);
    struct baseline_file empty = {.graph = {.arena = arena}};
    struct baseline_update update = {
        .code = &code,
        .old = checkout->file ? checkout->file : &empty,
        .known = known,
        .rules = &rules,
        .accepted_tree = code_tree(&code, run_tree(db, run)),
        .undecided_paths = &undecided,
        .prune = prune,
        .now = time(NULL),
    };
    baseline_file_upgrade(&code, &update.old->graph,
                          graph_open(db, arena, triage->project, STR("")));
    struct baseline_file next;
    baseline_file_update(&update, &next);
    // An empty data folder takes all races for newly accepted, but the file knew them.
    if (update.added == 0)
        triage->warnings = (str_vec){0};
    SCOPED(buffer_release) struct buffer text = {0};
    baseline_file_write(&text, &next);
    return JSON_OBJECT_OF({"baseline", json_text(buffer_str(&text))},
                          {"added", json_integer((json_int_t)update.added)},
                          {"pruned", json_integer((json_int_t)update.pruned)},
                          {"site_count", json_integer((json_int_t)next.graph.sites.count)},
                          {"warnings", json_texts(triage->warnings)});
}

json_t *accept_into_file(struct engine *engine, struct upload *upload,
                         struct file_acceptance *request, struct error *err) {
    SCOPED(arena_release) struct arena arena = {0};
    struct checkout checkout;
    if (!checkout_read(&arena, upload, &checkout, err))
        return NULL;
    SCOPED(store_return) struct db *db = store_write(engine->store);
    struct triage triage = {.db = db,
                            .arena = &arena,
                            .project = project_find(db, upload->project),
                            .actor = request->actor,
                            .note = request->note};
    int64_t run = 0;
    if (!triage_find_races(&triage, &request->races, err) ||
        !triage_find_run(&triage, request->run, upload->envelope.branch, &run, err))
        return NULL;
    if (!run && !checkout.file) {
        error_fill(err, ERR_NOT_FOUND, "there is no run to accept; `racebook run` makes one");
        return NULL;
    }
    triage_accept(&triage, run);
    VEC_EACH (race, &triage.races)
        VEC_PUSH(&upload->arena, &request->accepted, *race);
    SCOPED(json_release) json_t *document = update_file(&triage, &checkout, run, request->prune);
    return store_commit(db, err) ? json_incref(document) : NULL;
}
