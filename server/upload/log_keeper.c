#include "server/upload/log_keeper.h"

#include "server/store/logs.h"

#include <pthread.h>
#include <stdlib.h>

enum { BATCH_BYTES = 1 << 20 };

struct log_keeper {
    struct buffer arriving;
    size_t spool_bytes; // Its memory when the helper was last idle.
    pthread_t helper;
    bool is_helping;
    // These are the helper's from its start until it is joined.
    struct buffer batch;
    struct hasher *hasher;
    struct log_spool *spool;
    bool has_failed;
    struct error failure;
};

struct log_keeper *log_keeper_create(const char *folder) {
    struct log_keeper *keeper = allocated(calloc(1, sizeof(*keeper)));
    keeper->hasher = hasher_create();
    keeper->spool = log_spool_create(folder);
    return keeper;
}

static void join_helper(struct log_keeper *keeper) {
    if (keeper->is_helping)
        pthread_join(keeper->helper, NULL);
    keeper->is_helping = false;
}

void log_keeper_release(struct log_keeper **keeper) {
    if (*keeper) {
        join_helper(*keeper);
        buffer_release(&(*keeper)->arriving);
        buffer_release(&(*keeper)->batch);
        hasher_release(&(*keeper)->hasher);
        log_spool_release(&(*keeper)->spool);
    }
    free(*keeper);
    *keeper = NULL;
}

size_t log_keeper_memory_bytes(const struct log_keeper *keeper) {
    return keeper->arriving.capacity + keeper->batch.capacity + keeper->spool_bytes;
}

static void *keep_batch(void *state) {
    struct log_keeper *keeper = state;
    hasher_add(keeper->hasher, buffer_str(&keeper->batch));
    keeper->has_failed =
        !log_spool_add(keeper->spool, buffer_str(&keeper->batch), &keeper->failure);
    return NULL;
}

static bool await_batch(struct log_keeper *keeper, struct error *err) {
    join_helper(keeper);
    if (keeper->has_failed)
        *err = keeper->failure;
    return !keeper->has_failed;
}

bool log_keeper_add(struct log_keeper *keeper, struct str text, struct error *err) {
    buffer_add(&keeper->arriving, text);
    if (keeper->arriving.len < BATCH_BYTES)
        return true;
    if (!await_batch(keeper, err))
        return false;
    keeper->spool_bytes = log_spool_memory_bytes(keeper->spool);
    struct buffer emptied = keeper->batch;
    buffer_resize(&emptied, 0);
    keeper->batch = keeper->arriving;
    keeper->arriving = emptied;
    keeper->is_helping = pthread_create(&keeper->helper, NULL, keep_batch, keeper) == 0;
    if (!keeper->is_helping)
        keep_batch(keeper);
    return true;
}

bool log_keeper_end(struct log_keeper *keeper, struct upload *upload, struct error *err) {
    struct str last = buffer_str(&keeper->arriving);
    if (!await_batch(keeper, err) || !log_spool_end(keeper->spool, last, err))
        return false;
    hasher_add(keeper->hasher, last);
    upload->log_digest = hasher_finish(keeper->hasher);
    upload->spool = keeper->spool;
    keeper->spool = NULL;
    return true;
}
