// What the administrator's commands, and `racebook web`, ask of a running server.
#include "common/json_fields.h"
#include "common/limits.h"
#include "server/browse/projects.h"
#include "server/http/address.h"
#include "server/http/exchange.h"
#include "server/http/server.h"
#include "server/ingest/regroup.h"
#include "server/maintenance/retention.h"
#include "server/maintenance/usage.h"
#include "server/routes/reading.h"
#include "server/store/projects.h"
#include "server/upkeep/prune.h"

static bool listen_post(struct request *request, struct error *err) {
    struct http_server *server = exchange_of(request)->listener->server;
    return http_server_listen(server, json_get_str(request->json, "address"), err) &&
           reply_json(request, JSON_OBJECT_OF({"url", json_text(http_server_url(server))}));
}

static bool find_projects(struct request *request, id_vec *projects, struct error *err) {
    struct str name = json_get_str(request->json, "project");
    SCOPED(store_return) struct db *db = store_read(request->engine->store);
    int64_t named = name.len > 0 ? project_find(db, name) : 0;
    if (named)
        VEC_PUSH(request->arena, projects, named);
    else
        *projects = browse_projects(db, request->arena);
    return db_check(db, err) &&
           (named || name.len == 0 ||
            error_set(err, ERR_NOT_FOUND, "there is no project %.*s", STR_ARG(name)));
}

static bool regroup_post(struct request *request, struct error *err) {
    id_vec projects = {0};
    struct regroup_result result = {0};
    if (!find_projects(request, &projects, err))
        return false;
    VEC_EACH (project, &projects) {
        if (!regroup(request->engine, *project, NULL, &result, err))
            return false;
    }
    return reply_json(request, JSON_OBJECT_OF({"runs", json_integer(result.runs)},
                                              {"reports", json_integer(result.reports)}));
}

static bool read_limit(const json_t *body, const char *key, int64_t *limit, struct error *err) {
    const json_t *value = json_object_get(body, key);
    if (!value)
        return true;
    *limit = json_integer_value(value);
    return (json_is_integer(value) && *limit >= 0 && *limit <= INT64_MAX / 2) ||
           error_set(err, ERR_INVALID, "`%s` must be a whole number, or 0 for no limit", key);
}

static bool change_policy(struct request *request, struct retention *policy, struct error *err) {
    SCOPED(store_return) struct db *db = store_write(request->engine->store);
    *policy = retention_get(db);
    if (!read_limit(request->json, "keep_days", &policy->keep_days, err) ||
        !read_limit(request->json, "max_bytes", &policy->max_bytes, err))
        return false;
    retention_set(db, *policy);
    return store_commit(db, err);
}

static bool retention_post(struct request *request, struct error *err) {
    struct retention policy = {0};
    struct pruned pruned = {0};
    if (!change_policy(request, &policy, err) || !prune(request->engine->store, &pruned, err))
        return false;
    SCOPED(store_return) struct db *db = store_read(request->engine->store);
    json_t *removed = JSON_OBJECT_OF(
        {"logs", json_integer(pruned.logs)}, {"binaries", json_integer(pruned.binaries)},
        {"samples", json_integer(pruned.samples)}, {"sources", json_integer(pruned.contents)},
        {"runs", json_integer(pruned.runs)}, {"races", json_integer(pruned.races)});
    return reply_document(request, db,
                          JSON_OBJECT_OF({"keep_days", json_integer(policy.keep_days)},
                                         {"max_bytes", json_integer(policy.max_bytes)},
                                         {"bytes", json_integer(usage_total_bytes(db))},
                                         {"removed", removed}),
                          err);
}

#define ADMIN_POST(path, handler)                                                                  \
    { "POST", ADMIN_PATH path, 0, JSON_MAX_BYTES, .handle = (handler), .audience = AUDIENCE_SOCKET }

const struct route admin_routes[] = {
    ADMIN_POST("/listen", listen_post),
    ADMIN_POST("/regroup", regroup_post),
    ADMIN_POST("/retention", retention_post),
    {0},
};
