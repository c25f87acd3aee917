// The digests and line counts of a checkout's source files. Those of the last run are kept in
// DATA/state, so that a large checkout is not read anew for every run.
#pragma once

#include "common/buffer.h"
#include "common/digest.h"
#include "common/map.h"

struct source_facts {
    struct digest digest;
    uint32_t line_count;
};

struct digest_cache {
    struct arena arena;
    const char *root, *data, *file_path;
    int64_t started_s;
    struct map known;      // From the last run.
    struct buffer records; // For the next one.
    struct buffer text;
    size_t effort_bytes; // What the next run would be spared.
};

// A cache file that is missing or damaged only costs time. Borrows both paths.
struct digest_cache digest_cache_open(const char *root, const char *data);
// False if source_read would be.
bool digest_cache_get(struct digest_cache *cache, struct str path, struct source_facts *facts);
// Writes the cache file if that is worth it, and frees the cache.
void digest_cache_close(struct digest_cache *cache);
