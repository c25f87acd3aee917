// A project's settings: whether it is public, and its webhook.
#include "server/store/settings.h"
#include "common/json_fields.h"
#include "common/limits.h"
#include "server/http/url.h"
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
    if (!request->project)
        return error_set(err, ERR_NOT_FOUND, "there is no project %s", request->project_name.ptr);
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

const struct route settings_routes[] = {
    {"GET", PROJECT_PATH "/settings", SCOPE_ADMIN, .handle = settings_get},
    {"POST", PROJECT_PATH "/settings", SCOPE_ADMIN, JSON_MAX_BYTES, .handle = settings_post},
    {0},
};
