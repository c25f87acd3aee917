// Deleting a run or a project. With ?dry_run=1, the answer only says what that would do.
#include "common/json_fields.h"
#include "server/deletion/project.h"
#include "server/deletion/run.h"
#include "server/documents/view.h"
#include "server/routes/reading.h"
#include "server/upload/pool.h"

#include <time.h>

static json_t *deleted_run_document(const struct deleted_run *deleted, bool is_dry_run) {
    json_t *lost = json_array();
    VEC_EACH (each, &deleted->lost_decisions) {
        json_t *actions = json_array();
        for (struct str rest = each->actions, action; str_next(&rest, ',', &action);)
            json_array_append_new(actions, json_text(action));
        json_array_append_new(lost, JSON_OBJECT_OF({"race", json_text(each->race)},
                                                   {"title", json_text(each->title)},
                                                   {"actions", actions}));
    }
    return JSON_OBJECT_OF({"run", json_id(deleted->number)}, {"deleted", json_boolean(!is_dry_run)},
                          {"forgotten_count", json_integer(deleted->forgotten_races)},
                          {"lost_decisions", lost}, {"warnings", json_texts(deleted->warnings)});
}

static bool delete_run(struct request *request, struct error *err) {
    struct str id = request_path(request, "id");
    bool is_dry_run = false;
    if (!request_has_project(request, err) || !request_flag(request, "dry_run", &is_dry_run, err))
        return false;
    // A retry would take the run before it too.
    if (str_equal(id, STR("latest")))
        return error_set(err, ERR_INVALID, "name the run to delete by its id, not as `latest`");
    SCOPED(store_return) struct db *db = store_write(request->engine->store);
    int64_t run = 0;
    if (!run_named(request, db, id, &run, err))
        return false;
    struct deleted_run deleted = run_delete(db, request->arena, run, time(NULL));
    return (is_dry_run ? db_check(db, err) : store_commit(db, err)) &&
           reply_json(request, deleted_run_document(&deleted, is_dry_run));
}

static bool delete_project(struct request *request, struct error *err) {
    struct deleted_project deleted = {0};
    bool is_dry_run = false;
    if (!request_has_project(request, err) || !request_flag(request, "dry_run", &is_dry_run, err) ||
        !project_delete(request->engine->store, request->project, is_dry_run, &deleted, err))
        return false;
    if (!is_dry_run)
        conversations_end(request->engine->pool, request->project_name);
    return reply_json(
        request, JSON_OBJECT_OF({"project", json_text(request->project_name)},
                                {"deleted", json_boolean(!is_dry_run)},
                                {"run_count", json_integer(deleted.runs)},
                                {"race_count", json_integer(deleted.races)},
                                {"binary_count", json_integer(deleted.binaries)},
                                {"revoked_token_count", json_integer(deleted.revoked_tokens)}));
}

const struct route deletion_routes[] = {
    {"DELETE", PROJECT_PATH "/runs/{id}", SCOPE_ADMIN, .handle = delete_run},
    {"DELETE", PROJECT_PATH, SCOPE_ADMIN, .handle = delete_project},
    {0},
};
