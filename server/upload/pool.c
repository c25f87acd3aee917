#include "server/upload/pool.h"

#include "common/clock.h"
#include "common/limits.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <time.h>

enum {
    KEPT_S = 60 * 60,   // After its last request. A large binary can take that long to arrive.
    GUARDED_S = 2 * 60, // Until then it is not dropped to make room for another.
    MAX_FINISHED = 4096,
};

struct entry {
    struct conversation conversation; // First, so that each points at the other.
    TAILQ_ENTRY(entry) link;
    struct digest id, project;
    struct claim claim;
    time_t used_at;
    bool is_taken;
};

TAILQ_HEAD(entries, entry);

struct upload_pool {
    pthread_mutex_t lock;
    pthread_cond_t returned;
    struct entries open, finished; // The least recently used first.
    size_t finished_count, claimed_bytes;
};

struct upload_pool *upload_pool_create(void) {
    struct upload_pool *pool = allocated(calloc(1, sizeof(*pool)));
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->returned, NULL);
    TAILQ_INIT(&pool->open);
    TAILQ_INIT(&pool->finished);
    return pool;
}

// The functions down to claim_resize need the lock.
static void drop(struct upload_pool *pool, struct entries *list, struct entry *entry) {
    TAILQ_REMOVE(list, entry, link);
    pool->finished_count -= list == &pool->finished;
    pool->claimed_bytes -= entry->claim.bytes;
    upload_release(&entry->conversation.upload);
    free(entry);
}

static void drop_older(struct upload_pool *pool, struct entries *list, time_t limit) {
    for (struct entry *entry = TAILQ_FIRST(list), *next = NULL; entry; entry = next) {
        next = TAILQ_NEXT(entry, link);
        bool is_surplus = list == &pool->finished && pool->finished_count > MAX_FINISHED;
        if (entry->used_at >= limit && !is_surplus)
            break;
        if (!entry->is_taken)
            drop(pool, list, entry);
    }
}

static void expire(struct upload_pool *pool) {
    drop_older(pool, &pool->open, monotonic_s() - KEPT_S);
    drop_older(pool, &pool->finished, monotonic_s() - KEPT_S);
}

static bool make_room(struct upload_pool *pool, size_t bytes) {
    struct entry *next = TAILQ_FIRST(&pool->open);
    while (next && pool->claimed_bytes + bytes > UPLOADS_MAX_BYTES) {
        struct entry *entry = next;
        next = TAILQ_NEXT(entry, link);
        if (!entry->is_taken &&
            (entry->conversation.is_spare || entry->used_at < monotonic_s() - GUARDED_S))
            drop(pool, &pool->open, entry);
    }
    return pool->claimed_bytes + bytes <= UPLOADS_MAX_BYTES;
}

static struct entry *find(struct entries *list, struct str id) {
    struct digest wanted = {0};
    memcpy(wanted.hex, id.ptr, DIGEST_HEX_LEN);
    struct entry *entry = TAILQ_LAST(list, entries);
    while (entry && !digest_equal(&entry->id, &wanted))
        entry = TAILQ_PREV(entry, entries, link);
    return entry;
}

static void set_claim(struct claim *claim, size_t bytes) {
    claim->pool->claimed_bytes += bytes - claim->bytes;
    claim->bytes = bytes;
}

bool claim_resize(struct claim *claim, size_t bytes, struct error *err) {
    if (bytes == claim->bytes)
        return true;
    if (bytes > UPLOADS_MAX_BYTES)
        return error_set(err, ERR_TOO_LARGE, "this upload passes the limit of %d MiB of memory",
                         UPLOADS_MAX_BYTES >> 20);
    struct upload_pool *pool = claim->pool;
    pthread_mutex_lock(&pool->lock);
    bool fits = bytes < claim->bytes || make_room(pool, bytes - claim->bytes);
    if (fits)
        set_claim(claim, bytes);
    pthread_mutex_unlock(&pool->lock);
    return fits || error_set(err, ERR_BUSY, "other uploads are using the %d MiB that all share",
                             UPLOADS_MAX_BYTES >> 20);
}

void claim_release(struct claim *claim) {
    pthread_mutex_lock(&claim->pool->lock);
    set_claim(claim, 0);
    pthread_mutex_unlock(&claim->pool->lock);
}

void upload_pool_release(struct upload_pool **pool) {
    if (*pool) {
        drop_older(*pool, &(*pool)->open, monotonic_s() + 1);
        drop_older(*pool, &(*pool)->finished, monotonic_s() + 1);
        pthread_cond_destroy(&(*pool)->returned);
        pthread_mutex_destroy(&(*pool)->lock);
    }
    free(*pool);
    *pool = NULL;
}

struct digest conversation_open(struct upload *upload, struct claim *claim) {
    struct upload_pool *pool = claim->pool;
    struct digest id = digest_random();
    struct entry *entry = allocated(malloc(sizeof(*entry)));
    // A client sends a bundle without logs to have its baseline file checked, and leaves it.
    bool is_spare = upload->log.inputs.count == 0 && !upload->envelope.is_captured;
    *entry = (struct entry){.conversation = {.upload = upload, .is_spare = is_spare},
                            .id = id,
                            .project = digest_of(upload->project),
                            .claim = *claim,
                            .used_at = monotonic_s()};
    claim->bytes = 0;
    pthread_mutex_lock(&pool->lock);
    expire(pool);
    TAILQ_INSERT_TAIL(&pool->open, entry, link);
    pthread_mutex_unlock(&pool->lock);
    return id;
}

struct conversation *conversation_take(struct upload_pool *pool, struct str project, struct str id,
                                       struct error *err) {
    struct digest project_digest = digest_of(project);
    struct entry *entry = NULL;
    pthread_mutex_lock(&pool->lock);
    expire(pool);
    while (digest_is_valid(id)) {
        entry = find(&pool->open, id);
        if (!entry)
            entry = find(&pool->finished, id);
        if (entry && !digest_equal(&entry->project, &project_digest))
            entry = NULL;
        if (!entry || !entry->is_taken)
            break;
        pthread_cond_wait(&pool->returned, &pool->lock);
    }
    if (entry)
        entry->is_taken = true;
    pthread_mutex_unlock(&pool->lock);
    if (!entry)
        error_fill(err, ERR_NOT_FOUND, "no such upload is under way; send it again");
    return entry ? &entry->conversation : NULL;
}

void conversation_return(struct conversation **conversation) {
    struct entry *entry = (struct entry *)*conversation;
    if (!entry)
        return;
    *conversation = NULL;
    struct upload_pool *pool = entry->claim.pool;
    struct upload **upload = &entry->conversation.upload;
    struct entries *from = *upload ? &pool->open : &pool->finished;
    if (entry->conversation.run)
        upload_release(upload);
    struct entries *to = *upload ? &pool->open : &pool->finished;
    pthread_mutex_lock(&pool->lock);
    set_claim(&entry->claim, *upload ? upload_memory_bytes(*upload) : 0);
    TAILQ_REMOVE(from, entry, link);
    TAILQ_INSERT_TAIL(to, entry, link);
    pool->finished_count += from != to;
    entry->used_at = monotonic_s();
    entry->is_taken = false;
    pthread_cond_broadcast(&pool->returned);
    pthread_mutex_unlock(&pool->lock);
}

void conversations_end(struct upload_pool *pool, struct str project) {
    struct digest digest = digest_of(project);
    struct entries *lists[] = {&pool->open, &pool->finished};
    pthread_mutex_lock(&pool->lock);
    for (size_t i = 0; i < COUNT(lists); i++) {
        for (struct entry *entry = TAILQ_FIRST(lists[i]); entry; entry = TAILQ_NEXT(entry, link)) {
            if (digest_equal(&entry->project, &digest))
                entry->project = (struct digest){0};
        }
    }
    pthread_mutex_unlock(&pool->lock);
}
