// Counts of requests since the start, in Prometheus's text format. Safe on any thread.
#pragma once

#include "common/map.h"
#include "server/http/route.h"

#include <pthread.h>

enum { DURATION_BUCKET_COUNT = 8 };

struct metrics {
    pthread_mutex_t mutex;
    struct arena arena;
    struct map requests; // From a series' labels to its uint64_t.
    uint64_t count, body_bytes, total_ms, buckets[DURATION_BUCKET_COUNT];
};

#define METRICS_EMPTY ((struct metrics){.mutex = PTHREAD_MUTEX_INITIALIZER})

void metrics_release(struct metrics *metrics);
// `route` is NULL if none matched, and `status` is 0 if there was no reply.
void metrics_count(struct metrics *metrics, const struct route *route, unsigned status,
                   uint64_t body_bytes, int64_t elapsed_ms);
void metrics_write(struct metrics *metrics, struct buffer *out);
void metrics_write_gauge(struct buffer *out, const char *name, const char *help, int64_t value);
