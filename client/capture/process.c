#include "client/capture/process.h"

#include "client/capture/dune.h"
#include "client/capture/paths.h"
#include "common/file.h"
#include "common/map.h"
#include "common/path.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { RECORD_MAX_BYTES = 1 << 20, POLL_MS = 10 };

struct record_texts {
    struct str working_folder, executable, output, build_id;
    struct str libraries; // Paths and build ids in turn.
};

static struct str next_text(struct str *texts) {
    struct str text = STR("");
    return str_next(texts, '\0', &text) ? text : STR("");
}

static struct record_texts read_record(struct arena *arena, struct str stem,
                                       struct probe_record *record) {
    struct str bytes = {0};
    struct error unreadable;
    *record = (struct probe_record){0};
    if (file_read(arena, arena_format(arena, "%s" PROBE_RECORD, stem.ptr).ptr, RECORD_MAX_BYTES,
                  &bytes, &unreadable) &&
        bytes.len >= sizeof *record)
        memcpy(record, bytes.ptr, sizeof *record);
    bytes = str_slice(bytes, sizeof *record, bytes.len);
    struct record_texts texts;
    texts.working_folder = next_text(&bytes);
    texts.executable = next_text(&bytes);
    texts.output = next_text(&bytes);
    next_text(&bytes);
    texts.build_id = next_text(&bytes);
    texts.libraries = bytes;
    return texts;
}

// A build starts the same few programs thousands of times.
static struct str share(struct arena *arena, struct map *texts, struct str text) {
    return map_entry(arena, texts, text)->key;
}

static struct process read_process(struct arena *arena, struct map *shared, struct str stem,
                                   struct str root) {
    SCOPED(arena_release) struct arena scratch = {0};
    struct process process = {.stem = stem, .output = STR("")};
    str_to_u64(str_after_last(stem, '-'), 10, &process.started_ns);
    struct record_texts texts = read_record(&scratch, stem, &process.record);
    process.working_folder = share(arena, shared, texts.working_folder);
    process.executable = share(arena, shared, texts.executable);
    process.build_id = share(arena, shared, texts.build_id);
    struct program_name program = program_name(&scratch, texts.executable, root);
    process.program.name = share(arena, shared, program.name);
    process.program.file = share(arena, shared, program.file);
    struct dune_file output;
    if (dune_locate(&scratch, texts.output, &output))
        process.output = share(arena, shared, output.path);
    process.role = program_role(process.executable, process.output, process.record.has_plain_ocaml);
    return process;
}

static bool is_locked(const char *path) {
    SCOPED(fd_release) int fd = open(path, O_RDONLY | O_CLOEXEC);
    return fd >= 0 && flock(fd, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

// Regular files only, since a test that runs as another user may write here too.
static bool list_files(struct arena *arena, struct str folder, str_vec *paths, struct error *err) {
    SCOPED(dir_release) DIR *dir = opendir(folder.ptr);
    if (!dir)
        return error_errno(err, "opening %s", folder.ptr);
    for (const struct dirent *entry; (entry = readdir(dir));) {
        struct stat status;
        if (fstatat(dirfd(dir), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
            S_ISREG(status.st_mode))
            VEC_PUSH(arena, paths, arena_format(arena, "%s/%s", folder.ptr, entry->d_name));
    }
    texts_sort(paths);
    return true;
}

// Lists again after each wait, since a process that still ran may have started others.
static bool list_when_ended(struct arena *arena, struct str folder, int wait_ms, str_vec *paths,
                            str_vec *alive, struct error *err) {
    for (bool has_waited = true; has_waited;) {
        has_waited = false;
        paths->count = alive->count = 0;
        if (!list_files(arena, folder, paths, err))
            return false;
        VEC_EACH (path, paths) {
            bool is_alive = str_ends(*path, STR(PROBE_RECORD));
            while (is_alive && (is_alive = is_locked(path->ptr)) && wait_ms > 0) {
                usleep(POLL_MS * 1000);
                wait_ms -= POLL_MS;
                has_waited = true;
            }
            if (is_alive)
                VEC_PUSH(arena, alive, *path);
        }
    }
    return true;
}

static int compare_processes(const void *left, const void *right) {
    const struct process *a = left, *b = right;
    int by_name = str_compare(a->program.name, b->program.name);
    return by_name ? by_name : (a->started_ns > b->started_ns) - (a->started_ns < b->started_ns);
}

// TSan writes where its options say until the probe has started it, and for good if it is linked
// statically. Such a log must not pass for another program's, as that would count as a test.
static void claim_stray_logs(struct arena *arena, struct processes *processes) {
    size_t kept = 0;
    VEC_EACH (log, &processes->stray_logs) {
        struct process *owner = NULL;
        VEC_EACH (process, &processes->all)
            if (process_owns_log(process, *log))
                owner = process;
        if (!owner)
            processes->stray_logs.items[kept++] = *log;
        else if (owner->record.stage == STAGE_STARTING)
            owner->start_log = *log;
        else
            VEC_PUSH(arena, &owner->logs, *log);
    }
    processes->stray_logs.count = kept;
}

bool processes_read(struct arena *arena, struct str folder, struct str root, int wait_ms,
                    struct processes *processes, struct error *err) {
    str_vec paths = {0}, alive = {0}, logs = {0};
    if (!list_when_ended(arena, folder, wait_ms, &paths, &alive, err))
        return false;
    struct map shared = {0};
    // By name, a process's logs come just before its record, and its start log just after.
    VEC_EACH (path, &paths) {
        struct str name = path_below(*path, folder), stem = *path;
        size_t count = processes->all.count;
        if (str_starts(name, STR(PROBE_STRAY_LOG "."))) {
            VEC_PUSH(arena, &processes->stray_logs, *path);
        } else if (str_contains(name, STR(PROBE_LOG "."))) {
            VEC_PUSH(arena, &logs, *path);
        } else if (str_eat_end(&stem, STR(PROBE_RECORD))) {
            struct process process = read_process(arena, &shared, arena_copy(arena, stem), root);
            process.is_alive = texts_contain(&alive, *path);
            process.logs = logs;
            logs = (str_vec){0};
            VEC_PUSH(arena, &processes->all, process);
        } else if (count > 0 && str_contains(name, STR(PROBE_START_LOG "."))) {
            processes->all.items[count - 1].start_log = *path;
        }
    }
    VEC_EACH (log, &logs)
        VEC_PUSH(arena, &processes->stray_logs, *log);
    claim_stray_logs(arena, processes);
    VEC_SORT(&processes->all, compare_processes);
    return true;
}

loaded_module_vec process_libraries(struct arena *arena, const struct process *process) {
    struct probe_record record;
    struct str texts = read_record(arena, process->stem, &record).libraries;
    loaded_module_vec libraries = {0};
    while (texts.len > 0) {
        struct loaded_module library;
        library.path = next_text(&texts);
        library.build_id = next_text(&texts);
        VEC_PUSH(arena, &libraries, library);
    }
    return libraries;
}

bool process_owns_log(const struct process *process, struct str log) {
    // The options log_exe_name and log_suffix put more around the pid.
    struct str endings = str_after_last(log, '/');
    uint64_t pid;
    for (struct str ending; str_next(&endings, '.', &ending);)
        if (str_to_u64(ending, 10, &pid) && pid == (uint64_t)process->record.pid)
            return true;
    return false;
}
