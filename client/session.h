// One invocation of the client: its options, its context and its way to the server.
#pragma once

#include "client/context/context.h"
#include "client/status.h"
#include "client/terminal/terminal.h"
#include "common/json.h"

struct session {
    struct arena arena; // Lives until the program ends.
    struct options options;
    struct context context;
    struct api *api;
    struct terminal out; // For results: standard output, or standard error with --json.
    struct terminal log; // For errors, warnings and progress: standard error.
    bool has_printed_json;
};

// Prints `document` as the one document of --json.
void session_print_json(struct session *session, const json_t *document);
// Prints the error, with --json as the document too, and returns `status`.
int session_fail(struct session *session, int status, const struct error *err);
