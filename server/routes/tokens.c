// What `racebook-server token` asks of a running server.
#include "server/store/tokens.h"
#include "common/json_fields.h"
#include "common/limits.h"
#include "server/documents/view.h"
#include "server/http/router.h"
#include "server/routes/body_fields.h"
#include "server/routes/reading.h"
#include "server/store/projects.h"

#include <string.h>

static json_t *token_document(const struct api_token *token) {
    const str_vec *names = &token->project_names;
    return JSON_OBJECT_OF({"id", json_id(token->id)},
                          {"project", names->count > 0 ? json_text(names->items[0]) : json_null()},
                          {"projects", json_texts(*names)},
                          {"all_projects", json_boolean(token->has_all_projects)},
                          {"name", json_text(token->name)}, {"scopes", scopes_json(token->scopes)},
                          {"person_header", json_text_or_null(token->person_header)},
                          {"created_at", json_text(token->created_at)},
                          {"revoked_at", json_text_or_null(token->revoked_at)});
}

static bool tokens_get(struct request *request, struct error *err) {
    SCOPED(store_return) struct db *db = store_read(request->engine->store);
    api_token_vec tokens = {0};
    tokens_list(db, request->arena, &tokens);
    struct str name = request_query(request, "project");
    int64_t project = project_find(db, name);
    json_t *list = json_array();
    VEC_EACH (token, &tokens) {
        if (name.len == 0 || token_covers(token, project))
            json_array_append_new(list, token_document(token));
    }
    return reply_document(request, db, JSON_OBJECT_OF({"tokens", list}), err);
}

static bool read_projects(const struct request *request, struct api_token *token,
                          struct error *err) {
    const json_t *list = json_object_get(request->json, "projects");
    str_vec *names = &token->project_names;
    if (json_object_get(request->json, "project"))
        VEC_PUSH(request->arena, names, json_get_str(request->json, "project"));
    for (size_t i = 0; i < json_array_size(list); i++)
        VEC_PUSH(request->arena, names, json_str(json_array_get(list, i)));
    VEC_EACH (name, names) {
        if (!name_check("a project's name", *name, err))
            return false;
    }
    return body_flag(request, "all_projects", &token->has_all_projects, err) &&
           (token->has_all_projects != (names->count > 0) ||
            error_set(err, ERR_INVALID, "a token is either for named projects or for all"));
}

// These hold secrets, which the history would show, or are sent by every browser.
static bool is_taken_header(struct str name) {
    static const char *const taken[] = {"Authorization", "Proxy-Authorization", "Cookie", "Host"};
    for (size_t i = 0; i < COUNT(taken); i++) {
        if (str_equal_fold(name, str_from(taken[i])))
            return true;
    }
    return false;
}

static bool read_person_header(const struct request *request, struct str *name, struct error *err) {
    static const char letters[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    if (!body_text(request, "person_header", LABEL_MAX_BYTES, name, err))
        return false;
    if (name->len == 0 && json_get_str(request->json, "person_header").len == 0)
        return true;
    if (name->len == 0 || strspn(name->ptr, letters) < name->len)
        return error_set(err, ERR_INVALID,
                         "a header's name has only letters, digits, - and _, like Racebook-Person");
    return !is_taken_header(*name) ||
           error_set(err, ERR_INVALID, "the header %.*s cannot name a person", STR_ARG(*name));
}

static bool tokens_post(struct request *request, struct error *err) {
    struct api_token token = {.name = json_get_str(request->json, "name")};
    if (!read_projects(request, &token, err) ||
        (token.name.len > 0 && !name_check("a token's name", token.name, err)) ||
        !read_person_header(request, &token.person_header, err) ||
        !scopes_parse(json_get_str(request->json, "scope"), &token.scopes, err))
        return false;
    if (!token.scopes)
        return error_set(err, ERR_INVALID, "a token needs a scope: read, upload, triage or admin");
    SCOPED(store_return) struct db *db = store_write(request->engine->store);
    str_vec created = {0};
    VEC_EACH (name, &token.project_names) {
        if (!project_find(db, *name))
            VEC_PUSH(request->arena, &created, *name);
        VEC_PUSH(request->arena, &token.projects, project_ensure(db, *name));
    }
    struct str secret = token_create(db, request->arena, &token);
    return store_commit(db, err) &&
           reply_json(request, JSON_OBJECT_OF({"token", json_text(secret)},
                                              {"created_projects",
                                               created.count > 0 ? json_texts(created) : NULL}));
}

// It takes the token itself too, since one that has leaked is known by nothing else.
static bool revoke_post(struct request *request, struct error *err) {
    struct str given = json_get_str(request->json, "token");
    SCOPED(store_return) struct db *db = store_write(request->engine->store);
    struct api_token token = {0};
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

const struct route token_routes[] = {
    {"GET", ADMIN_PATH "/tokens", .handle = tokens_get, .audience = AUDIENCE_SOCKET},
    {"POST", ADMIN_PATH "/tokens", 0, JSON_MAX_BYTES, tokens_post, .audience = AUDIENCE_SOCKET},
    {"POST", ADMIN_PATH "/revoke", 0, JSON_MAX_BYTES, revoke_post, .audience = AUDIENCE_SOCKET},
    {0},
};
