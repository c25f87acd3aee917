// What people take away: a run in any format, its log, and a file of suppressions.
#include "server/documents/documents.h"
#include "server/routes/reading.h"
#include "server/routes/run_reply.h"
#include "server/store/logs.h"

static bool run_in_path(struct request *request, int64_t *run, struct error *err) {
    SCOPED(store_return) struct db *db = store_read(request->engine->store);
    return run_named(request, db, request_path(request, "id"), run, err);
}

static bool run_get(struct request *request, struct error *err) {
    int64_t run = 0;
    return run_in_path(request, &run, err) && reply_run(request, run, err);
}

struct download {
    struct store *store;
    struct log_reader *reader;
};

static bool download_read(void *state, char *bytes, size_t room, size_t *len, struct error *err) {
    struct download *download = state;
    SCOPED(store_return) struct db *db = store_read(download->store);
    return log_reader_read(download->reader, db, bytes, room, len, err);
}

static void download_release(void *state) {
    struct download *download = state;
    log_reader_release(&download->reader);
}

static bool log_get(struct request *request, struct error *err) {
    SCOPED(store_return) struct db *db = store_read(request->engine->store);
    int64_t run = 0;
    if (!run_named(request, db, request_path(request, "id"), &run, err))
        return false;
    struct download *download = ARENA_NEW(request->arena, struct download, 1);
    *download = (struct download){request->engine->store, log_reader_create(db, run, err)};
    return download->reader &&
           reply_stream(request, "text/plain; charset=utf-8",
                        (struct stream){download, download_read, download_release});
}

static bool suppressions_get(struct request *request, struct error *err) {
    SCOPED(store_return) struct db *db = store_read(request->engine->store);
    return reply_document(request, db, suppressions_document(request_view(request, db)), err);
}

const struct route export_routes[] = {
    {"GET", PROJECT_PATH "/runs/{id}", SCOPE_READ, .handle = run_get},
    {"GET", PROJECT_PATH "/runs/{id}/log", SCOPE_READ, .handle = log_get},
    {"GET", PROJECT_PATH "/suppressions", SCOPE_READ, .handle = suppressions_get},
    {0},
};
