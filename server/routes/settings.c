// A project's settings: its name, whether it is public, and its webhook.
#include "server/store/settings.h"
#include "common/json_fields.h"
#include "common/limits.h"
#include "server/http/router.h"
#include "server/http/url.h"
#include "server/routes/body_fields.h"
#include "server/routes/reading.h"
#include "server/store/projects.h"
#include "server/store/webhooks.h"

static json_t *settings_document(struct request *request, struct db *db, int64_t project) {
    struct webhook hook = {0};
    json_t *webhook = json_null();
    if (webhook_find(db, request->arena, project, &hook))
        webhook = JSON_OBJECT_OF({"url", json_text(hook.url)}, {"secret", json_text(hook.secret)},
                                 {"pending", json_integer(hook.pending)},
                                 {"last_error", json_text_or_null(hook.last_error)});
    return JSON_OBJECT_OF({"public", json_boolean(settings_is_public(db, project))},
                          {"webhook", webhook});
}

static bool settings_get(struct request *request, struct error *err) {
    if (!request_has_project(request, err))
        return false;
    SCOPED(store_return) struct db *db = store_read(request->engine->store);
    return reply_document(request, db, settings_document(request, db, request->project), err);
}

static bool settings_post(struct request *request, struct error *err) {
    const json_t *public = json_object_get(request->json, "public");
    const json_t *webhook = json_object_get(request->json, "webhook");
    if (json_object_size(request->json) != (size_t)(public != NULL) + (webhook != NULL))
        return error_set(err, ERR_INVALID, "the settings are `public` and `webhook`");
    if (public && !json_is_boolean(public))
        return error_set(err, ERR_INVALID, "`public` must be true or false");
    if (webhook && !json_is_null(webhook) && !url_parse(json_str(webhook), &(struct url){0}))
        return error_set(err, ERR_INVALID,
                         "the webhook must be an http or https URL, without a user or password");
    SCOPED(store_return) struct db *db = store_write(request->engine->store);
    bool is_created = !project_find(db, request->project_name);
    int64_t project = project_ensure(db, request->project_name);
    if (public)
        settings_set_public(db, project, json_is_true(public));
    if (webhook)
        webhook_set(db, project, json_str(webhook));
    json_t *document = settings_document(request, db, project);
    // A failed commit replaces the reply.
    return reply_json(request, JSON_SET(document, {"created", json_boolean(is_created)})) &&
           store_commit(db, err);
}

static bool rename_post(struct request *request, struct error *err) {
    struct str name = {0};
    if (!request_has_project(request, err) ||
        !body_text(request, "name", LABEL_MAX_BYTES, &name, err) ||
        !name_check("the new name", name, err))
        return false;
    // Clients drop such a segment from a path.
    if (str_equal(name, STR(".")) || str_equal(name, STR("..")))
        return error_set(err, ERR_INVALID, "no address could reach a project named %.*s",
                         STR_ARG(name));
    SCOPED(store_return) struct db *db = store_write(request->engine->store);
    int64_t holder = project_find(db, name);
    if (holder && holder != request->project)
        return error_set(err, ERR_CONFLICT, "there is a project %.*s already", STR_ARG(name));
    project_rename(db, request->project, name);
    if (!store_commit(db, err))
        return false;
    if (!holder)
        conversations_end(request->engine->pool, request->project_name);
    return reply_json(request, JSON_OBJECT_OF({"project", json_text(name)}));
}

const struct route settings_routes[] = {
    {"GET", PROJECT_PATH "/settings", SCOPE_ADMIN, .handle = settings_get},
    {"POST", PROJECT_PATH "/settings", SCOPE_ADMIN, JSON_MAX_BYTES, .handle = settings_post},
    {"POST", PROJECT_PATH "/rename", SCOPE_ADMIN, JSON_MAX_BYTES, .handle = rename_post},
    {0},
};
