// Samples: single reports as text, kept for showing a race after its logs are gone.
#pragma once

#include "server/database/db.h"

// The samples of one run. They are compressed against the first, as they share most of its text.
// Zeroed but for `run`.
struct sample_batch {
    int64_t run, first;
    struct compressor *compressor;
};

// Gives the sample's id. Call inside a write transaction.
int64_t sample_add(struct db *db, struct sample_batch *batch, struct str program, struct str text);
// A guard for SCOPED.
void samples_release(struct sample_batch *batch);

struct stored_sample {
    int64_t run; // 0 if there is no such sample.
    struct str program, text;
};

// The texts live in `arena`. A damaged sample is the connection's failure.
struct stored_sample sample_get(struct db *db, struct arena *arena, int64_t sample);
// Those that cannot be decompressed. The database may be of an earlier format.
id_vec samples_damaged(struct db *db, struct arena *arena);
// Gives it to another run, and packs it anew so that it needs no other sample.
void sample_move(struct db *db, int64_t sample, int64_t run);
