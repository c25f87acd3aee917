#include "server/upload/source_batch.h"

#include "common/limits.h"
#include "server/store/content.h"
#include "server/store/projects.h"

#include <string.h>

enum { HEADER_MAX_BYTES = 64, COMMIT_AFTER_BYTES = 1 << 20 };

struct source_file {
    struct str hash, bytes;
    bool is_whole;
};

struct source_batch source_batch_start(struct engine *engine, struct str project,
                                       struct str single_hash) {
    return (struct source_batch){
        engine, project, {.pool = engine->pool}, .single_hash = single_hash};
}

void source_batch_release(struct source_batch *batch) {
    buffer_release(&batch->pending);
    claim_release(&batch->claim);
}

static bool check_size(uint64_t bytes, struct error *err) {
    return bytes <= SOURCE_MAX_BYTES ||
           error_set(err, ERR_TOO_LARGE, "the limit for a source file is %d MiB",
                     SOURCE_MAX_BYTES >> 20);
}

static bool check_hash(struct str hash, struct str bytes, struct error *err) {
    struct digest actual = digest_of(bytes);
    return str_equal(hash, digest_str(&actual)) ||
           error_set(err, ERR_INVALID, "the file sent as %.*s has the hash %s", STR_ARG(hash),
                     actual.hex);
}

// Moves the first file from `*rest` to `*file`, if all of it is there.
static bool next_file(struct str *rest, struct source_file *file, struct error *err) {
    *file = (struct source_file){0};
    size_t end = str_find(str_slice(*rest, 0, HEADER_MAX_BYTES), STR("\n"));
    if (end == STR_NOWHERE && rest->len < HEADER_MAX_BYTES)
        return true;
    struct str header = str_slice(*rest, 0, end);
    uint64_t size = 0;
    if (end == STR_NOWHERE || !str_next(&header, ' ', &file->hash) ||
        !digest_is_valid(file->hash) || !str_to_u64(header, 10, &size))
        return error_set(err, ERR_INVALID, "each file must follow a line with its hash and size");
    if (!check_size(size, err))
        return false;
    file->bytes = str_slice(*rest, end + 1, end + 1 + size);
    file->is_whole = file->bytes.len == size;
    if (file->is_whole)
        *rest = str_slice(*rest, end + 1 + size, rest->len);
    return true;
}

static bool store_checked(struct source_batch *batch, struct error *err) {
    SCOPED(store_return) struct db *db = store_write(batch->engine->store);
    int64_t project = project_ensure(db, batch->project);
    struct str rest = str_slice(buffer_str(&batch->pending), 0, batch->checked_bytes);
    for (struct source_file file; rest.len > 0; batch->count++) {
        if (!next_file(&rest, &file, err))
            return false;
        content_put(db, project, file.bytes);
    }
    size_t left = batch->pending.len - batch->checked_bytes;
    memmove(batch->pending.ptr, batch->pending.ptr + batch->checked_bytes, left);
    buffer_resize(&batch->pending, left);
    batch->checked_bytes = 0;
    return store_commit(db, err);
}

bool source_batch_add(struct source_batch *batch, struct str bytes, struct error *err) {
    buffer_add(&batch->pending, bytes);
    if (!claim_resize(&batch->claim, batch->pending.capacity, err))
        return false;
    if (batch->single_hash.len > 0)
        return check_size(batch->pending.len, err);
    struct str rest = str_slice(buffer_str(&batch->pending), batch->checked_bytes, SIZE_MAX);
    for (struct source_file file = {.is_whole = true}; file.is_whole;) {
        if (!next_file(&rest, &file, err) ||
            (file.is_whole && !check_hash(file.hash, file.bytes, err)))
            return false;
    }
    batch->checked_bytes = batch->pending.len - rest.len;
    return batch->checked_bytes < COMMIT_AFTER_BYTES || store_checked(batch, err);
}

static bool store_single(struct source_batch *batch, struct error *err) {
    struct str bytes = buffer_str(&batch->pending);
    if (!check_hash(batch->single_hash, bytes, err))
        return false;
    SCOPED(store_return) struct db *db = store_write(batch->engine->store);
    content_put(db, project_ensure(db, batch->project), bytes);
    batch->count++;
    return store_commit(db, err);
}

bool source_batch_end(struct source_batch *batch, struct error *err) {
    if (batch->single_hash.len > 0)
        return store_single(batch, err);
    if (batch->checked_bytes < batch->pending.len)
        return error_set(err, ERR_INVALID, "the last file is shorter than its size");
    return batch->checked_bytes == 0 || store_checked(batch, err);
}
