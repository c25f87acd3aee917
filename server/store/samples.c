#include "server/store/samples.h"

#include "common/compression.h"
#include "server/database/queue.h"

enum { FIRST_FORMAT_WITH_MODELS = 7 };

struct compressed_sample {
    struct str program;
    size_t start, end; // In the batch's `compressed`.
};

int64_t samples_next_id(struct db *db) {
    return db_run(db, "SELECT seq FROM sqlite_sequence WHERE name = 'sample'") + 1;
}

void samples_compress(struct sample_batch *batch, struct str program, struct str text) {
    bool is_model = !batch->compressor;
    if (is_model)
        batch->compressor = compressor_create();
    struct compressed_sample sample = {.program = program, .start = batch->compressed.len};
    compressor_add(batch->compressor, text, true, &batch->compressed);
    sample.end = batch->compressed.len;
    buffer_add(&batch->waiting, (struct str){(const char *)&sample, sizeof(sample)});
    if (is_model)
        compressor_set_model(batch->compressor, text);
}

void samples_store(struct sample_batch *batch, struct db *db) {
    const struct compressed_sample *samples = (const void *)batch->waiting.ptr;
    for (size_t i = 0; i < batch->waiting.len / sizeof(*samples); i++) {
        int64_t id = batch->first + (int64_t)batch->stored_count++;
        int64_t model = id == batch->first ? 0 : batch->first;
        db_queue(
            db,
            "INSERT INTO sample (id, run, program, packed, model)"
            " SELECT c1, c2, c3, c4, c5 FROM queue",
            SQL_INT(id), SQL_INT(batch->run), SQL_TEXT(samples[i].program),
            SQL_BLOB(str_slice(buffer_str(&batch->compressed), samples[i].start, samples[i].end)),
            SQL_ID(model));
    }
    buffer_resize(&batch->waiting, 0);
    buffer_resize(&batch->compressed, 0);
}

void samples_release(struct sample_batch *batch) {
    compressor_release(&batch->compressor);
    buffer_release(&batch->waiting);
    buffer_release(&batch->compressed);
}

// The first three columns are what decompress_sample reads.
#define SELECT_SAMPLES                                                                             \
    "SELECT sample.packed, sample.model, model.packed, sample.id, sample.run, sample.program"      \
    " FROM sample LEFT JOIN sample AS model ON model.id = sample.model"

static bool decompress_sample(struct arena *arena, struct query *row, struct str *text) {
    struct str model = STR("");
    return (!query_int(row, 1) || decompress_whole(arena, query_bytes(row, 2), STR(""), &model)) &&
           decompress_whole(arena, query_bytes(row, 0), model, text);
}

struct stored_sample sample_get(struct db *db, struct arena *arena, int64_t sample) {
    SCOPED(query_release)
    struct query row = db_query(db, SELECT_SAMPLES " WHERE sample.id = ?1", SQL_INT(sample));
    if (!query_next(&row))
        return (struct stored_sample){0};
    struct stored_sample stored = {.run = query_int(&row, 4), .program = query_str(&row, 5, arena)};
    if (decompress_sample(arena, &row, &stored.text))
        return stored;
    db_fail_damaged(db);
    return (struct stored_sample){0};
}

id_vec samples_damaged(struct db *db, struct arena *arena) {
    bool has_models = db_run(db, "PRAGMA user_version") >= FIRST_FORMAT_WITH_MODELS;
    SCOPED(query_release)
    struct query rows =
        db_query(db, has_models ? SELECT_SAMPLES : "SELECT packed, NULL, NULL, id FROM sample");
    id_vec damaged = {0};
    while (query_next(&rows)) {
        SCOPED(arena_release) struct arena scratch = {0};
        if (!decompress_sample(&scratch, &rows, &(struct str){0}))
            VEC_PUSH(arena, &damaged, query_int(&rows, 3));
    }
    return damaged;
}
