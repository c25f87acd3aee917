#include "client/context/survey.h"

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
    MEMO_MAX_BYTES = 2 * TREE_MAX_BYTES,
};

// No program can set a file's time of change, so an edit always shows here.
struct stamp {
    int64_t device, inode, size, changed_s, changed_ns;
};

// The memo is the digest of its records, and then these.
struct record {
    struct stamp stamp;
    char hex[DIGEST_HEX_LEN];
    uint64_t line_count;
};

struct survey survey_open(const char *root, const char *data) {
    struct survey survey = {.root = root, .data = data, .started_s = time(NULL)};
    survey.memo_path =
        arena_format(&survey.arena, "%s/state/sources-%s", data, digest_of(str_from(root)).hex).ptr;
    struct str memo;
    struct error err;
    if (!file_read(&survey.arena, survey.memo_path, MEMO_MAX_BYTES, &memo, &err))
        return survey;
    struct digest digest = digest_of(str_slice(memo, DIGEST_HEX_LEN, memo.len));
    if (!str_eat(&memo, digest_str(&digest)))
        return survey;
    for (size_t at = 0; at + sizeof(struct record) <= memo.len; at += sizeof(struct record))
        map_entry(&survey.arena, &survey.known, str_slice(memo, at, at + sizeof(struct stamp)))
            ->value = (void *)(memo.ptr + at);
    return survey;
}

static bool record_measure(struct survey *survey, struct str path, struct record *record) {
    if (!source_read(survey->root, path, SOURCE_MAX_BYTES, &survey->text))
        return false;
    struct str text = buffer_str(&survey->text), line;
    memcpy(record->hex, digest_of(text).hex, DIGEST_HEX_LEN);
    while (str_next(&text, '\n', &line))
        record->line_count++;
    return true;
}

bool survey_file(struct survey *survey, struct str path, struct source_facts *facts) {
    buffer_resize(&survey->text, 0);
    buffer_format(&survey->text, "%s/%.*s", survey->root, STR_ARG(path));
    struct stat status;
    if (lstat(survey->text.ptr, &status) != 0)
        return false;
    struct record record = {.stamp = {(int64_t)status.st_dev, (int64_t)status.st_ino,
                                      status.st_size, status.st_ctim.tv_sec,
                                      status.st_ctim.tv_nsec}};
    const char *known = map_get(&survey->known, MAP_KEY(record.stamp));
    if (known)
        memcpy(&record, known, sizeof(record));
    else if (!record_measure(survey, path, &record))
        return false;
    if (status.st_ctim.tv_sec + SETTLED_S <= survey->started_s) {
        buffer_add(&survey->records, MAP_KEY(record));
        survey->effort_bytes += known ? 0 : OPENING_BYTES + (size_t)status.st_size;
    }
    *facts = (struct source_facts){.line_count = (uint32_t)record.line_count};
    memcpy(facts->digest.hex, record.hex, DIGEST_HEX_LEN);
    return true;
}

void survey_close(struct survey *survey) {
    if (survey->effort_bytes >= WORTHWHILE_BYTES) {
        struct digest digest = digest_of(buffer_str(&survey->records));
        buffer_resize(&survey->text, 0);
        buffer_add(&survey->text, digest_str(&digest));
        buffer_add(&survey->text, buffer_str(&survey->records));
        struct error err;
        (void)!(data_folder_create_state(survey->data, &err) &&
                file_replace(survey->memo_path, buffer_str(&survey->text), 0600, &err));
    }
    buffer_release(&survey->text);
    buffer_release(&survey->records);
    arena_release(&survey->arena);
}
