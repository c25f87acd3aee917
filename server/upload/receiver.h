// Builds an upload as its logs arrive. Each is decoded, parsed, hashed and compressed in one pass.
// A receiver belongs to one thread at a time, and after a failure can only be released.
#pragma once

#include "server/engine.h"
#include "server/upload/pool.h"

struct receiver {
    struct upload *upload; // Set it to NULL to keep it, with the claim, beyond the receiver.
    struct claim claim;    // On the memory of both.
    struct decoder *decoder;
    struct parser *parser;
    struct log_keeper *keeper;
    struct log_input file; // As the client sent it. A zip archive is one input for each of its own.
    bool is_inside_line;   // The text so far does not end in a line feed.
};

// `*receiver` must stay where it is until it is released.
void receiver_init(struct receiver *receiver, struct engine *engine, struct str project);
void receiver_release(struct receiver *receiver);
// Claims the memory in use, and `extra_bytes` that the caller needs until its next call.
MUST_USE bool receiver_claim(struct receiver *receiver, size_t extra_bytes, struct error *err);

// The name stays valid until the log has ended.
MUST_USE bool receiver_begin_log(struct receiver *receiver, struct log_input input,
                                 struct error *err);
// Takes the log's bytes as they are on disk.
MUST_USE bool receiver_add(struct receiver *receiver, struct str bytes, struct error *err);
MUST_USE bool receiver_end_log(struct receiver *receiver, struct error *err);
// Completes the upload.
MUST_USE bool receiver_finish(struct receiver *receiver, struct error *err);
