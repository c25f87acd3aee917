// Samples: single reports as text, kept for showing a race after its logs are gone.
#pragma once

#include "common/buffer.h"
#include "server/database/db.h"

// The samples of one run. They are compressed against the first, as they share most of its text.
// Set `run` and `first`, and zero the rest. It belongs to one thread at a time.
struct sample_batch {
    int64_t run;
    int64_t first; // From samples_next_id. The ids count up from it in the order of compression.
    size_t stored_count;
    struct compressor *compressor;
    struct buffer waiting; // Of struct compressed_sample.
    struct buffer compressed;
};

// It holds until samples are stored or the write transaction ends.
int64_t samples_next_id(struct db *db);
// Needs no database. `program` is borrowed until the sample is stored.
void samples_compress(struct sample_batch *batch, struct str program, struct str text);
// Stores those that were compressed since the last call.
void samples_store(struct sample_batch *batch, struct db *db);
void samples_release(struct sample_batch *batch);

struct stored_sample {
    int64_t run; // 0 if there is no such sample.
    struct str program, text;
};

// The texts live in `arena`. A damaged sample is the connection's failure.
struct stored_sample sample_get(struct db *db, struct arena *arena, int64_t sample);
// Those that cannot be decompressed. The database may be of an earlier format.
id_vec samples_damaged(struct db *db, struct arena *arena);
