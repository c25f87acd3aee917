#include "server/http/metrics.h"

#include <inttypes.h>

#define DURATION "racebook_http_request_duration_seconds"

static const int64_t bucket_limits_ms[DURATION_BUCKET_COUNT] = {5,   25,   100,  250,
                                                                500, 1000, 5000, 30000};

void metrics_release(struct metrics *metrics) {
    arena_release(&metrics->arena);
}

// Labels come from the route table alone, so no caller can add a series or read a project's name.
void metrics_count(struct metrics *metrics, const struct route *route, unsigned status,
                   uint64_t body_bytes, int64_t elapsed_ms) {
    SCOPED(buffer_release) struct buffer labels = {0};
    buffer_format(&labels, "method=\"%s\",route=\"%s\",status=\"%u\"", route ? route->method : "",
                  route ? route->path : "", status);
    pthread_mutex_lock(&metrics->mutex);
    struct map_entry *entry = map_entry(&metrics->arena, &metrics->requests, buffer_str(&labels));
    if (!entry->value)
        entry->value = ARENA_NEW(&metrics->arena, uint64_t, 1);
    ++*(uint64_t *)entry->value;
    metrics->count++;
    metrics->body_bytes += body_bytes;
    metrics->total_ms += (uint64_t)elapsed_ms;
    for (size_t i = 0; i < DURATION_BUCKET_COUNT; i++)
        metrics->buckets[i] += elapsed_ms <= bucket_limits_ms[i];
    pthread_mutex_unlock(&metrics->mutex);
}

static void describe(struct buffer *out, const char *name, const char *type, const char *help) {
    buffer_format(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

void metrics_write(struct metrics *metrics, struct buffer *out) {
    pthread_mutex_lock(&metrics->mutex);
    describe(out, "racebook_http_requests_total", "counter", "Requests that have ended.");
    MAP_EACH (entry, &metrics->requests)
        buffer_format(out, "racebook_http_requests_total{%s} %" PRIu64 "\n", entry->key.ptr,
                      *(uint64_t *)entry->value);
    describe(out, "racebook_http_received_bytes_total", "counter", "Bytes of request bodies.");
    buffer_format(out, "racebook_http_received_bytes_total %" PRIu64 "\n", metrics->body_bytes);
    describe(out, DURATION, "histogram", "Time from a request's head to the end of its reply.");
    for (size_t i = 0; i < DURATION_BUCKET_COUNT; i++)
        buffer_format(out, DURATION "_bucket{le=\"%g\"} %" PRIu64 "\n",
                      (double)bucket_limits_ms[i] / 1000, metrics->buckets[i]);
    buffer_format(out, DURATION "_bucket{le=\"+Inf\"} %" PRIu64 "\n", metrics->count);
    buffer_format(out, DURATION "_sum %.3f\n", (double)metrics->total_ms / 1000);
    buffer_format(out, DURATION "_count %" PRIu64 "\n", metrics->count);
    pthread_mutex_unlock(&metrics->mutex);
}

void metrics_write_gauge(struct buffer *out, const char *name, const char *help, int64_t value) {
    describe(out, name, "gauge", help);
    buffer_format(out, "%s %" PRId64 "\n", name, value);
}
