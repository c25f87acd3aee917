// Stores the source files that a client was asked for, as they arrive. Each must have its hash.
#pragma once

#include "server/engine.h"
#include "server/upload/pool.h"

struct source_batch {
    struct engine *engine;
    struct str project;
    struct claim claim;
    struct buffer pending; // "HASH SIZE\n" and the bytes, for each file that is not stored yet.
    size_t checked_bytes;  // Of `pending`: whole files whose hash is right.
    struct str single_hash;
    int64_t count;
};

// With a `single_hash` the bytes are that one file. Without, each file follows a line "HASH SIZE".
struct source_batch source_batch_start(struct engine *engine, struct str project,
                                       struct str single_hash);
MUST_USE bool source_batch_add(struct source_batch *batch, struct str bytes, struct error *err);
// All files are durable once this succeeds.
MUST_USE bool source_batch_end(struct source_batch *batch, struct error *err);
void source_batch_release(struct source_batch *batch);
