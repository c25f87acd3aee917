// What people take away: a run in any format, its log, and a file of suppressions.
#include "server/http/parameters.h"
#include "server/http/run_reply.h"

static bool run_in_path(struct request *request, int64_t *run, struct error *err) {
    SCOPED(store_return) struct db *db = store_read(request->engine->store);
    return run_named(request, db, request_path(request, "id"), run, err);
}

static bool run_get(struct request *request, struct error *err) {
    int64_t run = 0;
    return run_in_path(request, &run, err) && reply_run(request, run, err);
}

const struct route export_routes[] = {
    {"GET", PROJECT_PATH "/runs/{id}", SCOPE_READ, .handle = run_get},
    {0},
};
