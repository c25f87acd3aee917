#include "server/symbols/resolver.h"

#include "common/digest.h"
#include "common/map.h"
#include "server/symbols/wire.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>

enum { CACHE_MAX_BYTES = 4 << 20, MAX_WORKERS = 4 };

struct resolver {
    sem_t free_workers;
    pthread_mutex_t lock; // Guards the rest.
    struct arena arena;   // Emptied when it is full.
    struct map cache;     // From files and a question to the answer's bytes, a struct str.
};

struct miss {
    uint64_t address;
    size_t index;
    struct str key; // In the cache: the files' digest, then the question's bytes.
};

// One call of resolver_ask.
struct asking {
    struct arena *arena;
    struct digest files;
    const struct question *questions;
    struct answer *answers;
    VEC(struct miss) missed;
    struct buffer key, request, reply;
};

struct resolver *resolver_create(void) {
    struct resolver *resolver = allocated(calloc(1, sizeof(*resolver)));
    sem_init(&resolver->free_workers, 0, MAX_WORKERS);
    pthread_mutex_init(&resolver->lock, NULL);
    return resolver;
}

void resolver_release(struct resolver **resolver) {
    if (!*resolver)
        return;
    sem_destroy(&(*resolver)->free_workers);
    pthread_mutex_destroy(&(*resolver)->lock);
    arena_release(&(*resolver)->arena);
    free(*resolver);
    *resolver = NULL;
}

static bool malformed(struct error *err) {
    return error_set(err, ERR_INVALID, "the symbol worker's reply about it is malformed");
}

// `*rest` is what follows the facts in `reply`.
static bool call(struct resolver *resolver, struct arena *arena, struct binary_files files,
                 struct str request, struct buffer *reply, struct binary_facts *facts,
                 struct str *rest, struct error *err) {
    while (sem_wait(&resolver->free_workers) != 0)
        continue;
    bool has_replied = worker_call(files, request, reply, err);
    sem_post(&resolver->free_workers);
    if (!has_replied)
        return false;
    struct str refusal = {0};
    *rest = buffer_str(reply);
    if (!wire_get_facts(arena, rest, facts, &refusal))
        return malformed(err);
    return refusal.len == 0 || error_set(err, ERR_INVALID, "%.*s", STR_ARG(refusal));
}

bool resolver_inspect(struct resolver *resolver, struct arena *arena, const char *path,
                      struct binary_facts *facts, struct error *err) {
    SCOPED(buffer_release) struct buffer reply = {0};
    struct str rest = {0};
    return call(resolver, arena, (struct binary_files){path, path}, STR(""), &reply, facts, &rest,
                err);
}

static struct str cache_key(struct asking *asking, size_t i) {
    buffer_resize(&asking->key, 0);
    buffer_add(&asking->key, digest_str(&asking->files));
    wire_put_question(&asking->key, &asking->questions[i]);
    return buffer_str(&asking->key);
}

static void recall(struct resolver *resolver, struct asking *asking, size_t count) {
    pthread_mutex_lock(&resolver->lock);
    for (size_t i = 0; i < count; i++) {
        struct str key = cache_key(asking, i);
        const struct str *cached = map_get(&resolver->cache, key);
        struct str bytes = cached ? *cached : STR("");
        if (cached && wire_get_answer(asking->arena, &bytes, &asking->answers[i]))
            continue;
        VEC_PUSH(asking->arena, &asking->missed,
                 (struct miss){asking->questions[i].address, i, arena_copy(asking->arena, key)});
    }
    pthread_mutex_unlock(&resolver->lock);
}

static void remember(struct resolver *resolver, struct str key, struct str bytes) {
    pthread_mutex_lock(&resolver->lock);
    if (resolver->arena.total_bytes > CACHE_MAX_BYTES) {
        arena_release(&resolver->arena);
        resolver->cache = (struct map){0};
    }
    struct str *copy = ARENA_NEW(&resolver->arena, struct str, 1);
    *copy = arena_copy(&resolver->arena, bytes);
    map_entry(&resolver->arena, &resolver->cache, key)->value = copy;
    pthread_mutex_unlock(&resolver->lock);
}

static int compare_misses(const void *left, const void *right) {
    const struct miss *a = left;
    const struct miss *b = right;
    return (a->address > b->address) - (a->address < b->address);
}

static bool ask_worker(struct resolver *resolver, struct asking *asking, struct binary_files files,
                       struct error *err) {
    // In order, the worker finishes with each unit's tables while the processor has them cached.
    VEC_SORT(&asking->missed, compare_misses);
    VEC_EACH (miss, &asking->missed)
        buffer_add(&asking->request, str_slice(miss->key, DIGEST_HEX_LEN, miss->key.len));
    struct binary_facts facts;
    struct str rest = {0};
    if (!call(resolver, asking->arena, files, buffer_str(&asking->request), &asking->reply, &facts,
              &rest, err))
        return false;
    VEC_EACH (miss, &asking->missed) {
        struct str bytes = rest;
        if (!wire_get_answer(asking->arena, &rest, &asking->answers[miss->index]))
            return malformed(err);
        remember(resolver, miss->key, str_slice(bytes, 0, bytes.len - rest.len));
    }
    return true;
}

static void asking_release(struct asking *asking) {
    buffer_release(&asking->key);
    buffer_release(&asking->request);
    buffer_release(&asking->reply);
}

bool resolver_ask(struct resolver *resolver, struct arena *arena, struct binary_files files,
                  const struct question *questions, size_t count, struct answer **answers,
                  struct error *err) {
    *answers = ARENA_NEW(arena, struct answer, count);
    SCOPED(asking_release)
    struct asking asking = {
        .arena = arena,
        .files = digest_of(arena_format(arena, "%s\n%s", files.debug, files.code)),
        .questions = questions,
        .answers = *answers,
    };
    recall(resolver, &asking, count);
    return asking.missed.count == 0 || ask_worker(resolver, &asking, files, err);
}
