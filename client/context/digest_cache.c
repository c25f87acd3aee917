#include "client/context/digest_cache.h"

#include "common/data_folder.h"
#include "common/file.h"
#include "common/limits.h"
#include "common/map.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

enum {
    // A file that changed more recently could change again within one tick of a coarse clock.
    SETTLED_S = 3,
    OPENING_BYTES = 8 << 10, // Opening a file takes about as long as hashing this much.
    WORTHWHILE_BYTES = 2 << 20,
    CACHE_MAX_BYTES = TREE_MAX_BYTES,
};

// No program can set a file's time of change, so an edit always shows here.
struct stamp {
    int64_t device, inode, size, changed_s, changed_ns;
};

// The cache file is the digest of its records, and then these, in the order of their stamps.
struct record {
    struct stamp stamp;
    char hex[DIGEST_HEX_LEN]; // Zeroed for a file that was not read to its end.
    uint32_t line_count, is_code;
};

static int compare_stamps(const void *a, const void *b) {
    return memcmp(a, b, sizeof(struct stamp));
}

struct digest_cache digest_cache_open(const char *root, const char *data) {
    struct digest_cache cache = {.root = root, .data = data, .started_s = time(NULL)};
    buffer_format(&cache.records, "%*s", DIGEST_HEX_LEN, ""); // Room for their digest.
    cache.file_path =
        arena_format(&cache.arena, "%s/state/sources-%s", data, digest_of(str_from(root)).hex).ptr;
    struct str stored;
    struct error err;
    if (!file_read(&cache.arena, cache.file_path, CACHE_MAX_BYTES, &stored, &err))
        return cache;
    struct digest digest = digest_of(str_slice(stored, DIGEST_HEX_LEN, stored.len));
    if (str_eat(&stored, digest_str(&digest)))
        cache.known = stored;
    return cache;
}

// Fills the rest of a record that has its stamp.
static bool recall(const struct digest_cache *cache, bool only_code, struct record *record) {
    size_t count = cache->known.len / sizeof(*record);
    const void *known =
        count > 0 ? bsearch(record, cache->known.ptr, count, sizeof(*record), compare_stamps)
                  : NULL;
    if (known)
        memcpy(record, known, sizeof(*record));
    return known && (only_code || record->hex[0]);
}

bool digest_cache_get(struct digest_cache *cache, struct str path, bool only_code,
                      struct source_facts *facts) {
    buffer_resize(&cache->text, 0);
    buffer_format(&cache->text, "%s/%.*s", cache->root, STR_ARG(path));
    struct stat status;
    if (lstat(cache->text.ptr, &status) != 0)
        return false;
    struct record record = {.stamp = {(int64_t)status.st_dev, (int64_t)status.st_ino,
                                      status.st_size, status.st_ctim.tv_sec,
                                      status.st_ctim.tv_nsec}};
    bool is_known = recall(cache, only_code, &record);
    if (is_known) {
        *facts = (struct source_facts){.line_count = record.line_count, .is_code = record.is_code};
        memcpy(facts->digest.hex, record.hex, DIGEST_HEX_LEN);
    } else if (source_measure(cache->root, path, only_code, &cache->text, facts)) {
        memcpy(record.hex, facts->digest.hex, DIGEST_HEX_LEN);
        record.line_count = facts->line_count;
        record.is_code = facts->is_code;
    } else {
        return false;
    }
    if (status.st_ctim.tv_sec + SETTLED_S <= cache->started_s) {
        buffer_add(&cache->records, MAP_KEY(record));
        cache->effort_bytes += is_known ? 0 : OPENING_BYTES + (size_t)status.st_size;
    }
    return true;
}

void digest_cache_close(struct digest_cache *cache) {
    if (cache->effort_bytes >= WORTHWHILE_BYTES) {
        char *records = cache->records.ptr + DIGEST_HEX_LEN;
        size_t bytes = cache->records.len - DIGEST_HEX_LEN;
        array_sort(records, bytes / sizeof(struct record), sizeof(struct record), compare_stamps);
        memcpy(cache->records.ptr, digest_of((struct str){records, bytes}).hex, DIGEST_HEX_LEN);
        struct error err;
        (void)!(data_folder_create_state(cache->data, &err) &&
                file_replace(cache->file_path, buffer_str(&cache->records), 0600, &err));
    }
    buffer_release(&cache->text);
    buffer_release(&cache->records);
    arena_release(&cache->arena);
}
