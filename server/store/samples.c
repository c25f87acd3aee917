#include "server/store/samples.h"

#include "common/compression.h"

enum { FIRST_FORMAT_WITH_MODELS = 7 };

int64_t sample_add(struct db *db, struct sample_batch *batch, struct str program, struct str text) {
    if (!batch->compressor)
        batch->compressor = compressor_create();
    SCOPED(buffer_release) struct buffer packed = {0};
    compressor_add(batch->compressor, text, true, &packed);
    db_run(db, "INSERT INTO sample (run, program, packed, model) VALUES (?1, ?2, ?3, ?4)",
           SQL_INT(batch->run), SQL_TEXT(program), SQL_BLOB(buffer_str(&packed)),
           SQL_ID(batch->first));
    if (!batch->first) {
        batch->first = db_last_id(db);
        compressor_set_model(batch->compressor, text);
    }
    return db_last_id(db);
}

void samples_release(struct sample_batch *batch) {
    compressor_release(&batch->compressor);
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

void sample_move(struct db *db, int64_t sample, int64_t run) {
    SCOPED(arena_release) struct arena scratch = {0};
    SCOPED(compressor_release) struct compressor *compressor = compressor_create();
    SCOPED(buffer_release) struct buffer packed = {0};
    compressor_add(compressor, sample_get(db, &scratch, sample).text, true, &packed);
    db_run(db, "UPDATE sample SET run = ?2, packed = ?3, model = NULL WHERE id = ?1",
           SQL_INT(sample), SQL_INT(run), SQL_BLOB(buffer_str(&packed)));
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
