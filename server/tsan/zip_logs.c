#include "server/tsan/zip_logs.h"

#include "common/map.h"

#include <elf.h>
#include <zip.h>

enum { PIECE_BYTES = 16 << 10 };

static void archive_release(zip_t **archive) {
    if (*archive)
        zip_discard(*archive);
}

static void entry_release(zip_file_t **entry) {
    if (*entry)
        zip_fclose(*entry);
}

static bool refuse(zip_error_t *cause, struct error *err) {
    return error_set(err, ERR_INVALID, "this zip archive cannot be read (%s)",
                     zip_error_strerror(cause));
}

// "tsan" of "0_tsan.txt"; empty for a name of another form.
static struct str numbered_title(struct str name) {
    struct str digits = {0};
    uint64_t number = 0;
    bool is_numbered = str_next(&name, '_', &digits) && str_to_u64(digits, 10, &number);
    return is_numbered && str_eat_end(&name, STR(".txt")) ? name : STR("");
}

// GitHub has a job's log as 0_JOB.txt, and each step again as JOB/4_STEP.txt. Counted twice, their
// reports would make up for those that a trailer says are missing.
static bool repeats_job(const struct map *jobs, struct str name) {
    struct str folder = {0};
    return str_next(&name, '/', &folder) && numbered_title(name).len > 0 && map_get(jobs, folder);
}

static bool read_entry(zip_t *archive, zip_uint64_t index, struct str name,
                       struct zip_reader reader, struct error *err) {
    SCOPED(entry_release) zip_file_t *entry = zip_fopen_index(archive, index, 0);
    if (!entry)
        return refuse(zip_get_error(archive), err);
    char piece[PIECE_BYTES];
    zip_int64_t got = zip_fread(entry, piece, sizeof(piece));
    // A test program holds all of TSan's messages.
    if (got == 0 || (got > 0 && str_starts((struct str){piece, (size_t)got}, STR(ELFMAG))))
        return true;
    if (!reader.begin(reader.state, name, err))
        return false;
    for (; got > 0; got = zip_fread(entry, piece, sizeof(piece))) {
        if (!reader.write(reader.state, (struct str){piece, (size_t)got}, err))
            return false;
    }
    return got < 0 ? refuse(zip_file_get_error(entry), err) : reader.end(reader.state, err);
}

static zip_t *open_archive(struct str bytes, struct error *err) {
    zip_error_t cause;
    zip_error_init(&cause);
    zip_source_t *source = allocated(zip_source_buffer_create(bytes.ptr, bytes.len, 0, &cause));
    zip_t *archive = zip_open_from_source(source, ZIP_RDONLY, &cause);
    if (!archive) {
        zip_source_free(source);
        error_fill(err, ERR_INVALID, "this zip archive is truncated or damaged (%s)",
                   zip_error_strerror(&cause));
    }
    zip_error_fini(&cause);
    return archive;
}

bool zip_read_logs(struct str bytes, struct zip_reader reader, struct error *err) {
    SCOPED(archive_release) zip_t *archive = open_archive(bytes, err);
    if (!archive)
        return false;
    SCOPED(arena_release) struct arena scratch = {0};
    struct map jobs = {0};
    zip_uint64_t count = (zip_uint64_t)zip_get_num_entries(archive, 0);
    for (zip_uint64_t i = 0; i < count; i++)
        map_add(&scratch, &jobs, numbered_title(str_from(zip_get_name(archive, i, 0))));
    for (zip_uint64_t i = 0; i < count; i++) {
        struct str name = str_from(zip_get_name(archive, i, 0));
        if (!repeats_job(&jobs, name) && !read_entry(archive, i, name, reader, err))
            return false;
    }
    return true;
}
