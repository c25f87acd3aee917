#include "server/commands/ask.h"

#include "common/http_client.h"
#include "common/local_server.h"
#include "common/text.h"

#include <unistd.h>

static json_t *read_answer(const struct http_answer *answer, struct error *err) {
    json_t *document = json_parse(buffer_str(&answer->body), err);
    if (!document || answer->status == 200)
        return document;
    error_fill(err, answer->status == 400 ? ERR_INVALID : ERR_SYSTEM, "%.*s",
               STR_ARG(json_get_str(json_object_get(document, "error"), "message")));
    json_decref(document);
    return NULL;
}

json_t *ask_by(const struct arguments *arguments, const char *method, const char *path,
               const json_t *body, struct error *err) {
    SCOPED(local_server_release) struct local_server server = LOCAL_SERVER_CLOSED;
    if (!local_server_connect(&server, arguments->values[OPTION_DATA], err))
        return NULL;
    SCOPED(buffer_release) struct buffer text = {0};
    if (body)
        json_write(&text, body);
    struct http_call call = {
        .method = method,
        .url = arena_format(arguments->arena, LOCAL_SERVER_URL "%s", path).ptr,
        .socket_path = server.socket_path,
        .pieces = &(struct http_piece){.bytes = buffer_str(&text)},
        .piece_count = body ? 1 : 0,
    };
    SCOPED(http_client_release) struct http_client *client = http_client_create();
    SCOPED(http_answer_release) struct http_answer answer = {0};
    return http_client_send(client, &call, &answer, err) ? read_answer(&answer, err) : NULL;
}

json_t *ask(const struct arguments *arguments, const char *path, const json_t *body,
            struct error *err) {
    return ask_by(arguments, body ? "POST" : "GET", path, body, err);
}

bool has_data(const struct arguments *arguments, struct error *err) {
    const char *folder = arguments->values[OPTION_DATA];
    return access(arena_format(arguments->arena, "%s/racebook.db", folder).ptr, F_OK) == 0 ||
           error_errno(err, "%s is not a data folder: racebook.db", folder);
}

bool put_text(json_t *body, const char *key, const char *value, struct error *err) {
    if (value && !text_is_valid(str_from(value)))
        return error_set(err, ERR_INVALID, "the %s must be UTF-8", key);
    if (value)
        json_object_set_new(body, key, json_string(value));
    return true;
}

const char *url_encoded(const struct arguments *arguments, const char *value) {
    SCOPED(buffer_release) struct buffer text = {0};
    url_add_encoded(&text, str_from(value));
    return arena_copy(arguments->arena, buffer_str(&text)).ptr;
}
