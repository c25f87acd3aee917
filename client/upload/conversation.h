// An upload from start to end: the server asks for what it lacks until it can answer. Whatever it
// asks for, it gets only the run's binaries and tracked source files.
#pragma once

#include "client/race_list.h"
#include "client/run.h"

// What the upload is for.
struct last_request {
    const char *route;      // Its last part, such as "finish".
    const json_t *body;     // May be NULL.
    struct race_list *list; // If set, it receives the answer.
};

// Uploads a run that has an envelope. Gives the answer to `last`, or NULL.
json_t *conversation_hold(struct session *session, struct run *run, struct last_request last,
                          struct error *err);
// Sends what `missing` asks for of the run's files, outside any upload.
MUST_USE bool conversation_send_missing(struct session *session, const struct run *run,
                                        const json_t *missing, struct error *err);
