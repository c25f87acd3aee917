// Routes as data, and the request that a handler gets.
//
// Access and body limits are columns of a route, enforced before its handler runs. A handler may
// block: each request has a thread to itself.
#pragma once

#include "common/json.h"
#include "server/engine.h"
#include "server/store/scope.h"

#define PROJECT_PATH "/api/v1/projects/{project}"
#define ADMIN_PATH "/api/v1/admin"
#define JSON_TYPE "application/json"

struct request;

// Who may call a route, when it is not a matter of scopes.
enum audience {
    AUDIENCE_SCOPES, // A token that has one of the route's scopes, for the project in the path.
    AUDIENCE_TOKEN,  // The same, but a public project does not open it.
    AUDIENCE_ANYONE, // Anyone.
    AUDIENCE_SOCKET, // Only the data folder's owner, through its socket.
};

// A table of routes ends with {0}. The first match wins, and HEAD goes where GET does.
struct route {
    const char *method;
    const char *path; // "{name}" is one segment; a last "{name...}" is all that is left.
    unsigned scopes;  // Any one of these (enum scope) admits.
    uint64_t body_max_bytes;
    // Runs when the whole body has come. It calls one reply_ function, or fills `err`.
    bool (*handle)(struct request *request, struct error *err);
    // If set, runs before the body and fills request->sink. If not, the body must be empty or a
    // JSON object, and goes to request->json.
    bool (*begin)(struct request *request, struct error *err);
    enum audience audience;
};

// Takes a request's body piece by piece. After a failure it gets no more, and `handle` never runs.
struct sink {
    void *state;
    bool (*write)(void *state, struct str bytes, struct error *err);
    void (*release)(void *state); // Optional. Runs however the request ends, even if `begin` fails.
};

// Gives a reply's body piece by piece, after the handler has returned. It may use the request's
// arena, and should hold no transaction between calls.
struct stream {
    void *state;
    // Fills up to `room` bytes and sets `*len`, to 0 only at the end. A failure breaks the reply
    // off, and only the server's log can say why.
    bool (*read)(void *state, char *bytes, size_t room, size_t *len, struct error *err);
    void (*release)(void *state); // Optional.
};

// Its texts are decoded, followed by a NUL and live as long as it does.
struct request {
    struct arena *arena;
    struct engine *engine;
    struct str project_name; // Valid as a name; empty if the path has none.
    // Its row; 0 if it does not exist yet. A route for SCOPE_READ alone has answered 404 by then.
    int64_t project;
    json_t *json;     // Borrowed. An empty object without a body; NULL with a sink.
    struct sink sink; // For `begin` to fill.
    // The person whom a proxy names, else the token's name, else Racebook-Actor, else "local".
    struct str actor;
    struct str base_url; // What documents' urls start with. It has no slash at its end.
};

// A segment of the path, or a parameter of the query: valid UTF-8 without NUL. Empty if absent.
struct str request_path(const struct request *request, const char *name);
struct str request_query(const struct request *request, const char *name);
// Absent, empty, "0" and "false" are false; "1" and "true" are true; the rest is ERR_INVALID.
MUST_USE bool request_flag(const struct request *request, const char *name, bool *value,
                           struct error *err);
// As it was sent. Empty if absent.
struct str request_header(const struct request *request, const char *name);
// For routes whose path names no project. It makes no query.
bool request_may_read(const struct request *request, int64_t project);

// All of these answer 200 and return true, so that a handler can end with one.
// Takes the reference. NULL gives false, for `return reply_json(request, document(..., err))`.
bool reply_json(struct request *request, json_t *value);
// Copies `bytes`.
bool reply_bytes(struct request *request, const char *type, struct str bytes);
// Takes the buffer's memory and leaves it empty.
bool reply_buffer(struct request *request, const char *type, struct buffer *buffer);
// Sends the first `size` bytes of a regular file and closes `fd`.
bool reply_file(struct request *request, const char *type, int fd, uint64_t size);
bool reply_stream(struct request *request, const char *type, struct stream stream);
// Call after one of the above. A Content-Security-Policy replaces the strict default.
void reply_header(struct request *request, const char *name, const char *value);
