#include "server/symbols/worker_call.h"

#include "common/clock.h"
#include "common/file.h"
#include "server/symbols/wire.h"
#include "server/symbols/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { REPLY_MAX_BYTES = 128 << 20, READ_BYTES = 64 << 10, WORKER_FD_COUNT = WIRE_CODE_FD + 1 };
enum { STATUS_NOT_LOADED = 127 }; // The dynamic loader's.

static bool open_binary(const char *path, int *fd, struct error *err) {
    struct stat about;
    // Opening a named pipe must not wait for a writer.
    *fd =
        *path ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : memfd_create("empty", MFD_CLOEXEC);
    if (*fd < 0 && errno == ENOENT)
        return error_set(err, ERR_NOT_FOUND, "the file is missing");
    if (*fd < 0 || fstat(*fd, &about) != 0)
        return error_errno(err, "opening %s", path);
    return S_ISREG(about.st_mode) || error_set(err, ERR_INVALID, "it is not a regular file");
}

// The worker gets `fds` as 0, 1, 2..., no other descriptor and an empty environment.
static bool spawn(const int fds[WORKER_FD_COUNT], pid_t *pid, struct error *err) {
    int spare = WORKER_FD_COUNT;
    for (int i = 0; i < WORKER_FD_COUNT; i++)
        spare = fds[i] >= spare ? fds[i] + 1 : spare;
    posix_spawn_file_actions_t actions;
    int failure = posix_spawn_file_actions_init(&actions);
    // By way of spare numbers, as one descriptor may now have the number that another is to get.
    for (int i = 0; i < WORKER_FD_COUNT && !failure; i++)
        failure = posix_spawn_file_actions_adddup2(&actions, fds[i], spare + i);
    for (int i = 0; i < WORKER_FD_COUNT && !failure; i++)
        failure = posix_spawn_file_actions_adddup2(&actions, spare + i, i);
    if (!failure)
        failure = posix_spawn_file_actions_addclosefrom_np(&actions, WORKER_FD_COUNT);
    char *const arguments[] = {"racebook-server", WORKER_COMMAND, NULL};
    char *const environment[] = {NULL};
    if (!failure)
        failure = posix_spawn(pid, "/proc/self/exe", &actions, NULL, arguments, environment);
    posix_spawn_file_actions_destroy(&actions);
    errno = failure;
    return !failure || error_errno(err, "starting the symbol worker");
}

static bool start(struct binary_files files, struct str request, int reply_fd, pid_t *pid,
                  struct error *err) {
    SCOPED(fd_release) int debug = -1;
    SCOPED(fd_release) int code = -1;
    if (!open_binary(files.debug, &debug, err) || !open_binary(files.code, &code, err))
        return false;
    SCOPED(fd_release) int questions = memfd_create("questions", MFD_CLOEXEC);
    SCOPED(fd_release) int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (questions < 0 || nowhere < 0)
        return error_errno(err, "preparing the symbol worker's descriptors");
    return fd_write(questions, request, "the symbol worker's request", err) &&
           spawn((const int[]){questions, reply_fd, nowhere, debug, code}, pid, err);
}

// The worker cannot close the pipe, so its end is the worker's end.
static bool read_reply(int fd, struct buffer *reply, struct error *err) {
    int64_t deadline = monotonic_s() + WORKER_DEADLINE_SECONDS;
    for (int64_t left = 0; (left = deadline - monotonic_s()) > 0;) {
        int ready = poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, (int)left * MS_PER_S);
        if (ready == 0)
            break;
        ssize_t got = ready < 0 ? -1 : read(fd, buffer_reserve(reply, READ_BYTES), READ_BYTES);
        if (got == 0)
            return true;
        if (got < 0 && errno != EINTR)
            return error_errno(err, "reading from the symbol worker");
        if (got > 0)
            buffer_resize(reply, reply->len + (size_t)got);
        if (reply->len > REPLY_MAX_BYTES)
            return error_set(err, ERR_INVALID, "its names pass the limit of %d MiB",
                             REPLY_MAX_BYTES >> 20);
    }
    return error_set(err, ERR_INVALID, "reading it passed the limit of %d seconds",
                     WORKER_DEADLINE_SECONDS);
}

static bool check_status(int status, const struct buffer *reply, struct error *err) {
    int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    if (status == 0)
        return true;
    if (WIFEXITED(status) && WEXITSTATUS(status) == WORKER_UNCONFINED)
        return error_set(err, ERR_SYSTEM, "the symbol worker cannot confine itself: %.*s",
                         STR_ARG(str_trim(buffer_str(reply))));
    if (WIFEXITED(status) && WEXITSTATUS(status) == STATUS_NOT_LOADED)
        return error_set(err, ERR_SYSTEM,
                         "the symbol worker cannot load its libraries with an empty environment");
    if (signal == SIGINT || signal == SIGTERM || signal == SIGHUP)
        return error_set(err, ERR_BUSY, "the symbol worker was stopped");
    if (signal == SIGXCPU)
        return error_set(err, ERR_INVALID, "reading it passed the limit of %d seconds of CPU time",
                         WORKER_CPU_SECONDS);
    return error_set(err, ERR_INVALID,
                     "reading it crashed the symbol worker or used up its memory");
}

bool worker_call(struct binary_files files, struct str request, struct buffer *reply,
                 struct error *err) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return error_errno(err, "making a pipe for the symbol worker");
    SCOPED(fd_release) int reply_fd = ends[0];
    pid_t pid = 0;
    bool is_started = start(files, request, ends[1], &pid, err);
    close(ends[1]);
    if (!is_started)
        return false;
    bool is_read = read_reply(reply_fd, reply, err);
    if (!is_read)
        kill(pid, SIGKILL);
    int status = 0;
    while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
        continue;
    return is_read && check_status(status, reply, err);
}
