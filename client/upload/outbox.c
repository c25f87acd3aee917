#include "client/upload/outbox.h"

#include "client/capture/paths.h"
#include "client/capture/recovery.h"
#include "client/context/remote.h"
#include "client/stream.h"
#include "common/data_folder.h"
#include "common/file.h"
#include "common/json_fields.h"
#include "common/limits.h"
#include "common/path.h"
#include "common/shell.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

#define OUTBOX_NAME "outbox"
#define RUN_NAME_START "%Y%m%d-%H%M%S-"
#define RECORD_NAME "racebook-upload.json"
#define TREE_NAME "racebook-tree"
#define BASELINE_NAME "racebook-baseline"

enum { RECORD_FORMAT = 1, RECORD_MAX_BYTES = 2 * ENVELOPE_MAX_BYTES };

static struct str inside(struct arena *arena, struct str folder, const char *name) {
    return arena_format(arena, "%s/%s", folder.ptr, name);
}

static bool create_in(struct arena *arena, const char *parent, const char *pattern,
                      struct str *folder, struct error *err) {
    struct str real = path_resolve(arena, parent);
    if (real.len == 0)
        return error_errno(err, "opening %s", parent);
    *folder = inside(arena, real, pattern);
    return mkdtemp((char *)folder->ptr) || error_errno(err, "creating a folder in %s", parent);
}

// Gives the descriptor that holds the lock, or -1.
static int lock_folder(const char *path, int operation) {
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0 || flock(fd, operation) == 0)
        return fd;
    int cause = errno;
    close(fd);
    errno = cause;
    return -1;
}

// A run's folder is locked for as long as its client lives. Until it is, the lock on the outbox
// keeps other clients from taking it for a killed run's.
static bool create_locked(struct arena *arena, const char *outbox, const char *pattern,
                          struct str *folder, struct error *err) {
    SCOPED(fd_release) int guard = lock_folder(outbox, LOCK_SH);
    if (!create_in(arena, outbox, pattern, folder, err))
        return false;
    lock_folder(folder->ptr, LOCK_EX); // Never closed.
    return true;
}

static bool is_under_way(struct str folder) {
    SCOPED(fd_release) int lock = lock_folder(folder.ptr, LOCK_SH | LOCK_NB);
    return lock < 0 && errno == EWOULDBLOCK;
}

bool outbox_create(struct session *session, struct str *folder, struct error *err) {
    struct arena *arena = &session->arena;
    const char *outbox = inside(arena, session->context.data, OUTBOX_NAME).ptr;
    char pattern[sizeof("YYYYMMDD-HHMMSS-XXXXXX")];
    time_t now = time(NULL);
    strftime(pattern, sizeof(pattern), RUN_NAME_START "XXXXXX", gmtime_r(&now, &(struct tm){0}));
    if (data_folder_create(session->context.data.ptr, err) && folder_create(outbox, 0700, err) &&
        create_locked(arena, outbox, pattern, folder, err))
        return true;
    struct error second;
    return create_in(arena, temporary_folder(), "racebook-XXXXXX", folder, &second);
}

static void record_write(struct buffer *out, const struct session *session, const struct run *run) {
    struct str folder = run->folder;
    json_t *binaries = json_array();
    VEC_EACH (binary, &run->binaries)
        if (path_below(binary->file, folder).len > 0)
            json_array_append_new(binaries, json_pack("{s:o,s:o,s:o}", "file",
                                                      json_text(path_below(binary->file, folder)),
                                                      "name", json_text(binary->name), "build_id",
                                                      json_text(binary->build_id)));
    SCOPED(json_release)
    json_t *head = JSON_OBJECT_OF(
        {"format", json_integer(RECORD_FORMAT)}, {"project", json_text(session->context.project)},
        {"envelope", json_incref(run->envelope)}, {"has_tree", json_boolean(run->has_tree)},
        {"baseline", json_text_or_null(run->baseline_name)}, {"binaries", binaries});
    json_write_up_to_array(out, head, "logs");
    VEC_EACH (log, &run->logs) {
        SCOPED(json_release)
        json_t *entry = JSON_OBJECT_OF(
            {"file", json_text(path_below(log->path, folder))}, {"name", json_text(log->name)},
            {"program", json_integer(log->program)}, {"round", json_integer(log->round)});
        if (log != run->logs.items)
            buffer_add_char(out, ',');
        json_write(out, entry);
    }
    buffer_add(out, STR("]}"));
}

bool outbox_record(struct session *session, const struct run *run, struct error *err) {
    struct arena *arena = &session->arena;
    struct str folder = run->folder;
    SCOPED(buffer_release) struct buffer text = {0};
    record_write(&text, session, run);
    return (!run->has_tree ||
            file_replace(inside(arena, folder, TREE_NAME).ptr, run->tree, 0600, err)) &&
           (run->baseline_name.len == 0 || file_replace(inside(arena, folder, BASELINE_NAME).ptr,
                                                        run->baseline.bytes, 0600, err)) &&
           file_replace(inside(arena, folder, RECORD_NAME).ptr, buffer_str(&text), 0600, err);
}

// A copy, not a link: the next test run may write to the same file.
static bool bring_in(struct arena *arena, struct str folder, size_t number, struct str *path,
                     struct error *err) {
    if (path_below(*path, folder).len > 0)
        return true;
    SCOPED(fd_release) int fd = open(path->ptr, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return error_errno(err, "opening %s", path->ptr);
    struct str copy = arena_format(arena, "%s/kept-%zu", folder.ptr, number);
    if (!stream_save(&(struct stream){.fd = fd, .name = path->ptr}, copy.ptr, O_TRUNC,
                     BINARY_MAX_BYTES, err)) {
        unlink(copy.ptr);
        return false;
    }
    *path = copy;
    return true;
}

bool outbox_keep(struct session *session, struct run *run, struct error *err) {
    size_t number = 0;
    VEC_EACH (log, &run->logs)
        if (!bring_in(&session->arena, run->folder, number++, &log->path, err))
            return false;
    VEC_EACH (binary, &run->binaries)
        if (!bring_in(&session->arena, run->folder, number++, &binary->file, err))
            session_warn(session, "%.*s is not kept: %s", STR_ARG(binary->name), err->text);
    return outbox_record(session, run, err);
}

struct str outbox_command(struct session *session, struct str folder) {
    const struct options *options = &session->options;
    SCOPED(buffer_release) struct buffer command = {0};
    buffer_add(&command, STR("racebook upload"));
    shell_add_option(&command, "--server",
                     url_without_credentials(&session->arena, options->server));
    if (options->ca_file.len > 0)
        shell_add_option(&command, "--ca-file",
                         path_resolve(&session->arena, options->ca_file.ptr));
    shell_add_option(&command, "--data", options->data.len ? session->context.data : STR(""));
    shell_add_word(&command, folder);
    return arena_copy(&session->arena, buffer_str(&command));
}

bool outbox_is_at(struct session *session, struct str path) {
    struct arena *arena = &session->arena;
    struct str outbox = path_resolve(arena, inside(arena, session->context.data, OUTBOX_NAME).ptr);
    return outbox.len > 0 && str_equal(path_resolve(arena, path.ptr), outbox);
}

bool outbox_holds_run(struct str folder) {
    return path_has(folder, RECORD_NAME);
}

str_vec outbox_find(struct arena *arena, struct str folder) {
    str_vec kept = {0};
    if (outbox_holds_run(folder)) {
        VEC_PUSH(arena, &kept, folder);
        return kept;
    }
    folder = path_resolve(arena, folder.ptr);
    SCOPED(dir_release)
    DIR *dir = str_ends(folder, STR("/" OUTBOX_NAME)) ? opendir(folder.ptr) : NULL;
    for (const struct dirent *entry; dir && (entry = readdir(dir));) {
        struct str path = inside(arena, folder, entry->d_name);
        if (outbox_holds_run(path) && !is_under_way(path))
            VEC_PUSH(arena, &kept, path);
    }
    texts_sort(&kept);
    return kept;
}

// A data folder may have had an "outbox" of the user's own.
static bool is_named_as_run(const char *name) {
    const char *rest = strptime(name, RUN_NAME_START, &(struct tm){0});
    return rest && strlen(rest) == strlen("XXXXXX");
}

// A folder with no record and no client is that of a run that was killed.
static void clear_killed_runs(struct session *session, struct str outbox) {
    outbox = path_resolve(&session->arena, outbox.ptr);
    SCOPED(fd_release) int guard = outbox.len ? lock_folder(outbox.ptr, LOCK_EX | LOCK_NB) : -1;
    SCOPED(dir_release) DIR *dir = guard >= 0 ? opendir(outbox.ptr) : NULL;
    for (const struct dirent *entry; dir && (entry = readdir(dir));) {
        struct str folder = inside(&session->arena, outbox, entry->d_name);
        if (!is_named_as_run(entry->d_name) || !dir_entry_is_folder(dir, entry) ||
            is_under_way(folder) || outbox_holds_run(folder))
            continue;
        struct error err;
        if (recovery_collect_logs(folder))
            session_warn(
                session,
                "a run was killed before it ended, and its logs were never judged. Read or "
                "upload them, and delete their folder: %s",
                folder.ptr);
        else if (!folder_remove(folder.ptr, &err))
            session_warn(session, "%s", err.text);
    }
}

void outbox_mention(struct session *session) {
    struct str outbox = inside(&session->arena, session->context.data, OUTBOX_NAME);
    clear_killed_runs(session, outbox);
    size_t count = outbox_find(&session->arena, outbox).count;
    if (count > 0)
        session_warn(session, "%zu other run%s not been uploaded: %s", count,
                     count == 1 ? " has" : "s have", outbox_command(session, outbox).ptr);
}

// The folder may have come from elsewhere, as a CI job's artifact does.
static bool locate(struct arena *arena, struct str folder, struct str name, struct str *path,
                   struct error *err) {
    *path = path_resolve(arena, arena_format(arena, "%s/%.*s", folder.ptr, STR_ARG(name)).ptr);
    if (path->len == 0)
        return error_errno(err, "opening %.*s", STR_ARG(name));
    return path_below(*path, folder).len > 0 ||
           error_set(err, ERR_INVALID, "\"%.*s\" is not a file inside it", STR_ARG(name));
}

static bool read_inside(struct arena *arena, struct str folder, const char *name, size_t max_bytes,
                        struct str *text, struct error *err) {
    struct str path;
    return locate(arena, folder, str_from(name), &path, err) &&
           file_read(arena, path.ptr, max_bytes, text, err);
}

static bool load_files(struct arena *arena, struct str folder, const json_t *record,
                       struct run *run, struct error *err) {
    size_t i;
    const json_t *item;
    json_array_foreach (json_object_get(record, "logs"), i, item) {
        struct run_log log = {
            .name = arena_copy(arena, json_get_str(item, "name")),
            .program = (int)json_get_int(item, "program"),
            .round = (uint32_t)json_get_int(item, "round"),
        };
        if (!locate(arena, folder, json_get_str(item, "file"), &log.path, err))
            return false;
        VEC_PUSH(arena, &run->logs, log);
    }
    json_array_foreach (json_object_get(record, "binaries"), i, item) {
        struct binary binary = {
            .name = arena_copy(arena, json_get_str(item, "name")),
            .build_id = arena_copy(arena, json_get_str(item, "build_id")),
        };
        if (!locate(arena, folder, json_get_str(item, "file"), &binary.file, err))
            return false;
        VEC_PUSH(arena, &run->binaries, binary);
    }
    run->has_tree = json_get_bool(record, "has_tree");
    run->baseline_name = arena_copy(arena, json_get_str(record, "baseline"));
    return (!run->has_tree ||
            read_inside(arena, folder, TREE_NAME, TREE_MAX_BYTES, &run->tree, err)) &&
           (run->baseline_name.len == 0 ||
            read_inside(arena, folder, BASELINE_NAME, BASELINE_MAX_BYTES, &run->baseline.bytes,
                        err));
}

static bool load(struct arena *arena, struct str folder, struct run *run, struct str *project,
                 struct error *err) {
    struct str text;
    if (!read_inside(arena, folder, RECORD_NAME, RECORD_MAX_BYTES, &text, err))
        return false;
    SCOPED(json_release) json_t *record = json_parse(text, err);
    if (!record)
        return error_wrap(err, RECORD_NAME);
    *project = arena_copy(arena, json_get_str(record, "project"));
    run->envelope = json_incref(json_object_get(record, "envelope"));
    if (json_get_int(record, "format") != RECORD_FORMAT || json_object_size(run->envelope) == 0 ||
        project->len == 0)
        return error_set(err, ERR_INVALID, RECORD_NAME " is damaged, or from a newer racebook");
    return load_files(arena, folder, record, run, err);
}

bool outbox_load(struct arena *arena, struct str folder, struct run *run, struct str *project,
                 struct error *err) {
    struct str real = path_resolve(arena, folder.ptr);
    if (real.len == 0)
        return error_errno(err, "opening %s", folder.ptr);
    *run = (struct run){.folder = real, .is_kept = true};
    return load(arena, real, run, project, err) ||
           error_wrap(err, "reading the kept run %s", folder.ptr);
}
