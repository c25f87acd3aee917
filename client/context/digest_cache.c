#include "client/context/digest_cache.h"

#include "client/context/source.h"
#include "common/data_folder.h"
#include "common/file.h"
#include "common/limits.h"

#include <string.h>
#include <sys/stat.h>
#include <time.h>

enum {
    // A file that changed more recently could change again within one tick of a coarse clock.
    SETTLED_S = 3,
    OPENING_BYTES = 8 << 10, // Opening a file takes about as long as hashing this much.
    WORTHWHILE_BYTES = 2 << 20,
    CACHE_MAX_BYTES = 2 * TREE_MAX_BYTES,
};

// No program can set a file's time of change, so an edit always shows here.
struct stamp {
    int64_t device, inode, size, changed_s, changed_ns;
};

// The cache file is the digest of its records, and then these.
struct record {
    struct stamp stamp;
    char hex[DIGEST_HEX_LEN];
    uint64_t line_count;
};

struct digest_cache digest_cache_open(const char *root, const char *data) {
    struct digest_cache cache = {.root = root, .data = data, .started_s = time(NULL)};
    cache.file_path =
        arena_format(&cache.arena, "%s/state/sources-%s", data, digest_of(str_from(root)).hex).ptr;
    struct str stored;
    struct error err;
    if (!file_read(&cache.arena, cache.file_path, CACHE_MAX_BYTES, &stored, &err))
        return cache;
    struct digest digest = digest_of(str_slice(stored, DIGEST_HEX_LEN, stored.len));
    if (!str_eat(&stored, digest_str(&digest)))
        return cache;
    for (size_t at = 0; at + sizeof(struct record) <= stored.len; at += sizeof(struct record))
        map_entry(&cache.arena, &cache.known, str_slice(stored, at, at + sizeof(struct stamp)))
            ->value = (void *)(stored.ptr + at);
    return cache;
}

static bool record_measure(struct digest_cache *cache, struct str path, struct record *record) {
    if (!source_read(cache->root, path, SOURCE_MAX_BYTES, &cache->text))
        return false;
    struct str text = buffer_str(&cache->text), line;
    memcpy(record->hex, digest_of(text).hex, DIGEST_HEX_LEN);
    while (str_next(&text, '\n', &line))
        record->line_count++;
    return true;
}

bool digest_cache_get(struct digest_cache *cache, struct str path, struct source_facts *facts) {
    buffer_resize(&cache->text, 0);
    buffer_format(&cache->text, "%s/%.*s", cache->root, STR_ARG(path));
    struct stat status;
    if (lstat(cache->text.ptr, &status) != 0)
        return false;
    struct record record = {.stamp = {(int64_t)status.st_dev, (int64_t)status.st_ino,
                                      status.st_size, status.st_ctim.tv_sec,
                                      status.st_ctim.tv_nsec}};
    const char *known = map_get(&cache->known, MAP_KEY(record.stamp));
    if (known)
        memcpy(&record, known, sizeof(record));
    else if (!record_measure(cache, path, &record))
        return false;
    if (status.st_ctim.tv_sec + SETTLED_S <= cache->started_s) {
        buffer_add(&cache->records, MAP_KEY(record));
        cache->effort_bytes += known ? 0 : OPENING_BYTES + (size_t)status.st_size;
    }
    *facts = (struct source_facts){.line_count = (uint32_t)record.line_count};
    memcpy(facts->digest.hex, record.hex, DIGEST_HEX_LEN);
    return true;
}

void digest_cache_close(struct digest_cache *cache) {
    if (cache->effort_bytes >= WORTHWHILE_BYTES) {
        struct digest digest = digest_of(buffer_str(&cache->records));
        buffer_resize(&cache->text, 0);
        buffer_add(&cache->text, digest_str(&digest));
        buffer_add(&cache->text, buffer_str(&cache->records));
        struct error err;
        (void)!(data_folder_create_state(cache->data, &err) &&
                file_replace(cache->file_path, buffer_str(&cache->text), 0600, &err));
    }
    buffer_release(&cache->text);
    buffer_release(&cache->records);
    arena_release(&cache->arena);
}
