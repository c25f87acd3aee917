// An upload from start to end: the server asks for what it lacks until it can answer. Whatever it
// asks for, it gets only the bundle's binaries and tracked source files.
#pragma once

#include "client/race_list.h"
#include "client/upload/bundle.h"

struct conversation {
    const struct bundle *bundle;
    const struct snapshot *snapshot; // Of the checkout whose sources may be sent.
    const char *ending;              // The last part of the route that ends it, such as "finish".
    const json_t *ending_body;       // May be NULL.
    struct race_list *list;          // If set, it receives the answer to the ending.
    struct str upload_path;          // Set on success: "uploads/ID".
};

// Gives the answer to the ending, or NULL.
json_t *conversation_hold(struct session *session, struct conversation *conversation,
                          struct error *err);
