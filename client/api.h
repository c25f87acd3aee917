// Calls to the server: the named one, or that of the local data, which the first call starts.
// Failures that may pass are retried briefly. A refusal has the server's message and kind.
#pragma once

#include "client/context/context.h"
#include "client/terminal/terminal.h"
#include "common/http_client.h"
#include "common/json.h"

struct api;

struct api_call {
    const char *method;
    // Encoded already. One that starts with a slash is below the server's address; any other is
    // below the project's, as "races/12" is.
    const char *path;
    const json_t *body; // Or else the pieces.
    const struct http_piece *pieces;
    size_t piece_count;
    bool is_repeatable;         // A second arrival does no harm. A GET always is.
    bool is_slow;               // The server may need minutes for it.
    const char *progress_label; // What is being sent, if a terminal should show how far it is.
};

// Borrows all of its arguments, and sees later changes to the context. `token` may be empty.
struct api *api_create(const struct options *options, const struct context *context,
                       struct str token, struct terminal *log);
// Accepts a pointer to NULL.
void api_release(struct api **api);

// These give the answer, or NULL with `err` filled.
json_t *api_send(struct api *api, const struct api_call *call, struct error *err);
// `body` may be NULL.
json_t *api_json(struct api *api, const char *method, const char *path, const json_t *body,
                 struct error *err);
// The details of the race that a user called `id`.
json_t *api_race(struct api *api, struct str id, struct error *err);

// Replaces the contents of the file `fd` by the answer, however long that is.
MUST_USE bool api_download(struct api *api, const struct api_call *call, int fd, struct error *err);
// Fills `err` for an answer that no racebook server would give, and returns false.
bool api_reject_answer(const struct api *api, struct error *err);

// Appends "?name=value" or "&name=value", unless the value is empty.
void api_path_add_query(struct buffer *path, const char *name, struct str value);
// Sets a field of a request's body, unless the text is empty.
void api_body_set(json_t *body, const char *key, struct str text);
