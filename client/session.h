// One invocation of the client: its options, its context and its way to the server.
#pragma once

#include "client/api.h"
#include "client/status.h"

struct session {
    struct arena arena; // Lives until the program ends.
    struct options options;
    struct context context;
    struct api *api;
    struct terminal out; // For results: standard output, or standard error with --json.
    struct terminal log; // For errors, warnings and progress: standard error.
    bool has_printed_json;
};

// Completes the options from the environment, and reads the context. It takes RACEBOOK_TOKEN out of
// the environment, so no child process can read it.
MUST_USE bool session_open(struct session *session, struct error *err);
void session_release(struct session *session);

// ERR_NOT_FOUND if the data is local and holds no run yet: reading it should create nothing.
MUST_USE bool session_has_data(struct session *session, struct error *err);

// Prints `document` as the one document of --json.
void session_print_json(struct session *session, const json_t *document);
PRINTF(2) void session_warn(struct session *session, const char *format, ...);
// Prints the "warnings" of one of the server's documents.
void session_print_warnings(struct session *session, const json_t *document);
// Prints the error, with --json as the document too, and returns `status`.
int session_fail(struct session *session, int status, const struct error *err);
// The same for a call to the server, with the status that suits its error.
int session_fail_call(struct session *session, const struct error *err);
