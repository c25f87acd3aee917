// The digests and line counts of a checkout's source files. Those of the last run are kept in
// DATA/state, so that a large checkout is not read anew for every run.
#pragma once

#include "client/context/source.h"

struct digest_cache {
    struct arena arena;
    const char *root, *data, *file_path;
    int64_t started_s;
    struct str known;      // The records of the last run, in order.
    struct buffer records; // For the next one.
    struct buffer text;
    size_t effort_bytes; // What the next run would be spared.
};

// A cache file that is missing or damaged only costs time. Borrows both paths.
struct digest_cache digest_cache_open(const char *root, const char *data);
// Gives what source_measure would.
bool digest_cache_get(struct digest_cache *cache, struct str path, bool only_code,
                      struct source_facts *facts);
// Writes the cache file if that is worth it, and frees the cache.
void digest_cache_close(struct digest_cache *cache);
