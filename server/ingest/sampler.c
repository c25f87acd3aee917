#include "server/ingest/sampler.h"

#include "server/store/samples.h"
#include "server/tsan/writer.h"

#include <pthread.h>
#include <stdlib.h>

enum { HELPER_MIN_SAMPLES = 100, WAITING_MAX_BYTES = 8 << 20 };

struct chosen {
    const struct report *report;
    struct str program;
};

struct sampler {
    struct db *db;
    const struct log *log;
    pthread_t helper;
    bool is_helping;
    // These are the helper's from its start until it is joined.
    struct arena arena;
    VEC(struct chosen) chosen;
    size_t compressed_count;
    struct frame_texts texts;
    struct sample_batch batch;
};

struct sampler *sampler_create(struct db *db, const struct log *log, int64_t run) {
    struct sampler *sampler = allocated(malloc(sizeof(*sampler)));
    *sampler = (struct sampler){.db = db, .log = log, .batch.run = run};
    return sampler;
}

int64_t sampler_add(struct sampler *sampler, const struct report *report, struct str program) {
    if (sampler->chosen.count == 0) {
        sampler->batch.first = samples_next_id(sampler->db);
        sampler->texts = (struct frame_texts){
            &sampler->arena, ARENA_NEW(&sampler->arena, struct str, sampler->log->frames.count)};
    }
    VEC_PUSH(&sampler->arena, &sampler->chosen, (struct chosen){report, program});
    return sampler->batch.first + (int64_t)sampler->chosen.count - 1;
}

static void *compress_some(void *state) {
    struct sampler *sampler = state;
    SCOPED(buffer_release) struct buffer text = {0};
    while (sampler->compressed_count < sampler->chosen.count &&
           sampler->batch.compressed.len < WAITING_MAX_BYTES) {
        const struct chosen *chosen = &sampler->chosen.items[sampler->compressed_count++];
        buffer_resize(&text, 0);
        report_write_with(&text, chosen->report, &sampler->texts);
        samples_compress(&sampler->batch, chosen->program, buffer_str(&text));
    }
    return NULL;
}

void sampler_start(struct sampler *sampler) {
    sampler->is_helping = sampler->chosen.count >= HELPER_MIN_SAMPLES &&
                          pthread_create(&sampler->helper, NULL, compress_some, sampler) == 0;
}

void sampler_finish(struct sampler *sampler) {
    if (sampler->is_helping)
        pthread_join(sampler->helper, NULL);
    while (sampler->batch.stored_count < sampler->chosen.count) {
        compress_some(sampler);
        samples_store(&sampler->batch, sampler->db);
    }
    samples_release(&sampler->batch);
    arena_release(&sampler->arena);
    free(sampler);
}
