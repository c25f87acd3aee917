// What the administrator's commands, and `racebook web`, ask of a running server.
#include "common/json_fields.h"
#include "common/limits.h"
#include "server/browse/projects.h"
#include "server/documents/view.h"
#include "server/http/address.h"
#include "server/http/router.h"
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

static bool tokens_get(struct request *request, struct error *err) {
    SCOPED(store_return) struct db *db = store_read(request->engine->store);
    token_vec tokens = {0};
    tokens_list(db, request->arena, &tokens);
    struct str project = request_query(request, "project");
    json_t *list = json_array();
    VEC_EACH (token, &tokens) {
        if (project.len > 0 && !str_equal(project, token->project_name))
            continue;
        json_array_append_new(
            list,
            JSON_OBJECT_OF({"id", json_id(token->id)}, {"project", json_text(token->project_name)},
                           {"name", json_text(token->name)}, {"scopes", scopes_json(token->scopes)},
                           {"created_at", json_text(token->created_at)},
                           {"revoked_at", json_text_or_null(token->revoked_at)}));
    }
    return reply_document(request, db, JSON_OBJECT_OF({"tokens", list}), err);
}

static bool tokens_post(struct request *request, struct error *err) {
    struct str project = json_get_str(request->json, "project");
    struct str name = json_get_str(request->json, "name");
    unsigned scopes = 0;
    if (!name_check("a project's name", project, err) ||
        (name.len > 0 && !name_check("a token's name", name, err)) ||
        !scopes_parse(json_get_str(request->json, "scope"), &scopes, err))
        return false;
    if (!scopes)
        return error_set(err, ERR_INVALID, "a token needs a scope: read, upload, triage or admin");
    SCOPED(store_return) struct db *db = store_write(request->engine->store);
    struct str secret = token_create(db, request->arena, project_ensure(db, project), scopes, name);
    return store_commit(db, err) &&
           reply_json(request, JSON_OBJECT_OF({"token", json_text(secret)}));
}

// It takes the token itself too, since one that has leaked is known by nothing else.
static bool revoke_post(struct request *request, struct error *err) {
    struct str given = json_get_str(request->json, "token");
    SCOPED(store_return) struct db *db = store_write(request->engine->store);
    struct token token = {0};
    uint64_t id = 0;
    if (token_find(db, request->arena, given, &token))
        id = (uint64_t)token.id;
    else
        str_to_u64(given, 10, &id);
    bool exists = token_revoke(db, (int64_t)id);
    if (!store_commit(db, err))
        return false;
    if (!exists)
        return error_set(err, ERR_NOT_FOUND, "there is no such token: `token list` shows the ids");
    return reply_json(request, JSON_OBJECT_OF({"id", json_id((int64_t)id)}));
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
    {"GET", ADMIN_PATH "/tokens", .handle = tokens_get, .audience = AUDIENCE_SOCKET},
    ADMIN_POST("/tokens", tokens_post),
    ADMIN_POST("/revoke", revoke_post),
    ADMIN_POST("/regroup", regroup_post),
    ADMIN_POST("/retention", retention_post),
    {0},
};
