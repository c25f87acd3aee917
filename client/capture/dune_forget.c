#include "client/capture/dune_forget.h"

#include "client/capture/dune_results.h"
#include "client/capture/paths.h"
#include "common/file.h"
#include "common/path.h"
#include "common/text.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ARGUMENTS_MAX_BYTES = 96 << 10, QUOTE_MAX_BYTES = 200 };

enum method {
    REMOVE_RECORDS, // Any dune then builds everything again.
    REMOVE_RESULTS, // It looks whether a rule's targets still exist, and has no command for this.
    ASK_DUNE,       // It trusts its records alone, and has `dune clean PATH...`.
};

// The records tell which dune wrote them. `dune --version` would not: some builds print no number,
// and the command may use another dune than PATH's.
static enum method method_for(struct str format) {
    static const struct {
        const char *format;
        enum method method;
    } known[] = {
        {"INCREMENTAL-DBv4", REMOVE_RESULTS}, // dune 2 and the first of dune 3
        {"INCREMENTAL-DBv5", REMOVE_RESULTS}, // to 3.19
        {"INCREMENTAL-DBv6", REMOVE_RESULTS}, // 3.20 to 3.22
        {"INCREMENTAL-DBv8", ASK_DUNE},       // 3.23 and 3.24
        {"WORKSPACE-CACHEv5", ASK_DUNE},      // The development version of 3.25
    };
    for (size_t i = 0; i < COUNT(known); i++)
        if (str_equal(format, str_from(known[i].format)))
            return known[i].method;
    return REMOVE_RECORDS;
}

// `*lock` stays -1 for a dune that has no lock.
static bool take_lock(struct arena *arena, struct str folder, int *lock, struct error *err) {
    *lock = open(arena_format(arena, "%s/" DUNE_LOCK, folder.ptr).ptr, O_RDONLY | O_CLOEXEC);
    if (*lock >= 0 && flock(*lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return error_set(err, ERR_BUSY, "another dune holds its lock");
    return true;
}

typedef VEC(const char *) word_vec;

// On a TSan switch dune is instrumented too, and would wait a second at its exit.
static word_vec environment_for_dune(struct arena *arena) {
    word_vec entries = {0};
    for (char **entry = environ; *entry; entry++)
        if (!str_starts(str_from(*entry), STR("TSAN_OPTIONS=")))
            VEC_PUSH(arena, &entries, *entry);
    VEC_PUSH(arena, &entries, "TSAN_OPTIONS=report_bugs=0 atexit_sleep_ms=0");
    VEC_PUSH(arena, &entries, NULL);
    return entries;
}

// In a session of its own, so that it ends its work even if racebook is stopped: it removes the
// files first and their records last.
static bool run_dune(struct arena *arena, const word_vec *words, struct error *err) {
    SCOPED(fd_release) int output = memfd_create("output", MFD_CLOEXEC);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    struct sigaction child_action_before;
    // If it is ignored, children vanish without a status.
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &child_action_before);
    pid_t pid;
    int status = -1;
    int cause =
        posix_spawnp(&pid, words->items[0], &actions, &attributes, (char *const *)words->items,
                     (char *const *)environment_for_dune(arena).items);
    while (cause == 0 && waitpid(pid, &status, 0) < 0 && errno == EINTR)
        continue;
    sigaction(SIGCHLD, &child_action_before, NULL);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (cause != 0)
        return error_set(err, ERR_SYSTEM, "%s could not be started for `dune clean`: %s",
                         words->items[0], strerror(cause));
    char bytes[2 * QUOTE_MAX_BYTES];
    ssize_t count = pread(output, bytes, sizeof bytes, 0);
    struct str said = {bytes, count > 0 ? (size_t)count : 0}, line = STR("it gave no reason");
    str_next(&said, '\n', &line);
    return status == 0 || error_set(err, ERR_SYSTEM, "`dune clean` failed: %.*s",
                                    STR_ARG(text_cut(line, QUOTE_MAX_BYTES)));
}

// Records name files from the build folder down, so its parent can stand in for the project's root.
static bool ask_dune(struct arena *arena, const struct dune_command *command, struct str folder,
                     const str_vec *results, struct error *err) {
    struct str name = str_after_last(folder, '/');
    word_vec words = {0};
    for (size_t i = 0; i < command->launcher_count + command->is_dune; i++)
        VEC_PUSH(arena, &words, command->words[i]);
    if (!command->is_dune)
        VEC_PUSH(arena, &words, "dune");
    const char *arguments[] = {
        "clean", "--no-print-directory",
        arena_format(arena, "--root=%.*s/", STR_ARG(path_parent(folder))).ptr,
        arena_format(arena, "--build-dir=%s", name.ptr).ptr, "--"};
    for (size_t i = 0; i < COUNT(arguments); i++)
        VEC_PUSH(arena, &words, arguments[i]);

    size_t fixed_count = words.count;
    for (size_t next = 0; next < results->count; words.count = fixed_count) {
        for (size_t bytes = 0; next < results->count && bytes < ARGUMENTS_MAX_BYTES; next++) {
            VEC_PUSH(arena, &words, results->items[next].ptr + folder.len - name.len);
            bytes += results->items[next].len;
        }
        VEC_PUSH(arena, &words, NULL);
        if (!run_dune(arena, &words, err))
            return false;
    }
    VEC_EACH (path, results)
        if (access(path->ptr, F_OK) == 0)
            return error_set(err, ERR_SYSTEM, "`dune clean` left %s", path->ptr);
    return true;
}

static bool remove_results(const str_vec *results, struct error *err) {
    VEC_EACH (path, results)
        if (!folder_remove(path->ptr, err))
            return false;
    return true;
}

static bool remove_records(struct arena *arena, struct str folder, struct error *err) {
    const char *path = arena_format(arena, "%s/" DUNE_RECORDS, folder.ptr).ptr;
    return unlink(path) == 0 || errno == ENOENT || error_errno(err, "removing %s", path);
}

// A failure leaves removing the records.
static bool forget_results(struct arena *arena, const struct dune_command *command,
                           struct str folder, int *lock, struct error *err) {
    struct str format = dune_records_format(arena, folder);
    enum method method = method_for(format);
    if (method == REMOVE_RECORDS)
        return error_set(err, ERR_INVALID, "its records are in a format that is not known (%s)",
                         format.len > 0 ? format.ptr : "unnamed");
    str_vec results = dune_results_list(arena, folder);
    if (method == REMOVE_RESULTS)
        return remove_results(&results, err);
    fd_release(lock); // For dune to take.
    return ask_dune(arena, command, folder, &results, err);
}

bool dune_forget(struct arena *arena, const struct dune_command *command, struct str folder,
                 bool is_fresh, struct str *rebuild_reason, struct error *err) {
    SCOPED(fd_release) int lock = -1;
    if (!take_lock(arena, folder, &lock, err))
        return false;
    bool has_records = path_has(folder, DUNE_RECORDS);
    if (has_records && !is_fresh && !forget_results(arena, command, folder, &lock, err))
        *rebuild_reason = arena_copy(arena, str_from(err->text));
    if ((is_fresh || rebuild_reason->len > 0) &&
        !((lock >= 0 || take_lock(arena, folder, &lock, err)) &&
          remove_records(arena, folder, err)))
        return false;
    dune_results_drop_notes(folder);
    return true;
}
