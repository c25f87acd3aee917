#include "common/local_server.h"

#include "common/data_folder.h"
#include "common/digest.h"
#include "common/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#define SERVER_NAME "racebook-server"

enum {
    FIRST_PORT = 20000, // The range ends below the ports that the kernel hands out by itself.
    PORT_COUNT = 10000,
    START_TIMEOUT_MS = 600 * 1000, // A start may have to migrate a large database.
    BUSY_FIRST_PAUSE_MS = 5,
    BUSY_LAST_PAUSE_MS = 10 * 1000,
};

uint16_t local_server_port(const char *folder) {
    struct digest digest = digest_of(str_from(folder));
    uint64_t number = 0;
    str_to_u64((struct str){digest.hex, 8}, 16, &number);
    return (uint16_t)(FIRST_PORT + number % PORT_COUNT);
}

bool local_server_exec(char *const arguments[], struct error *err) {
    char path[PATH_MAX + sizeof(SERVER_NAME)];
    ssize_t len = readlink("/proc/self/exe", path, PATH_MAX);
    char *slash = len > 0 ? memrchr(path, '/', (size_t)len) : NULL;
    if (slash) {
        memcpy(slash + 1, SERVER_NAME, sizeof(SERVER_NAME));
        execv(path, arguments);
    }
    execvp(SERVER_NAME, arguments);
    return error_errno(err, "starting " SERVER_NAME ", which belongs beside racebook or on PATH");
}

static bool socket_answers(const struct local_server *server) {
    SCOPED(fd_release) int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    memcpy(address.sun_path, server->socket_path, sizeof(server->socket_path));
    return fd >= 0 && connect(fd, (struct sockaddr *)&address, sizeof(address)) == 0;
}

// Runs in a child. The server must hold none of the caller's pipes, or whoever reads them would
// wait for it, and it must outlive the caller's terminal and process group.
static _Noreturn void become_server(int folder_fd, char *folder, int answer_fd) {
    if (setsid() < 0 || fork() != 0)
        _exit(0);
    int log_fd = openat(folder_fd, "server.log", O_WRONLY | O_CREAT | O_APPEND, 0600);
    int null_fd = open("/dev/null", O_RDWR);
    dup2(answer_fd, STDOUT_FILENO);
    dup2(null_fd, STDIN_FILENO);
    dup2(log_fd >= 0 ? log_fd : null_fd, STDERR_FILENO);
    closefrom(STDERR_FILENO + 1);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    struct error err;
    if (!local_server_exec((char *[]){SERVER_NAME, "--data", folder, "--until-idle", NULL}, &err))
        dprintf(STDOUT_FILENO, "error: %s\n", err.text);
    _exit(127);
}

static struct str read_line(int fd, char *line, size_t capacity) {
    size_t len = 0;
    while (len < capacity && !memchr(line, '\n', len)) {
        int ready = poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, START_TIMEOUT_MS);
        ssize_t got = ready > 0 ? read(fd, line + len, capacity - len) : ready;
        if (got < 0 && errno == EINTR)
            continue;
        if (got <= 0)
            break;
        len += (size_t)got;
    }
    struct str rest = {line, len}, first = {0};
    str_next(&rest, '\n', &first);
    return first;
}

// ERR_BUSY means that another server has the folder, and is starting or leaving.
static bool server_start(const struct local_server *server, const char *folder, struct error *err) {
    char absolute[PATH_MAX];
    int ends[2];
    if (!realpath(folder, absolute))
        return error_errno(err, "opening %s", folder);
    if (pipe2(ends, O_CLOEXEC) != 0)
        return error_errno(err, "starting a server for %s", folder);
    SCOPED(fd_release) int answer_fd = ends[0];
    pid_t child = fork();
    if (child == 0)
        become_server(server->folder_fd, absolute, ends[1]);
    close(ends[1]);
    if (child < 0)
        return error_errno(err, "starting a server for %s", folder);
    while (waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;

    char line[sizeof(err->text)] = "";
    struct str answer = read_line(answer_fd, line, sizeof(line));
    if (str_equal(answer, STR("ready")))
        return true;
    if (str_equal(answer, STR("busy")))
        return error_set(err, ERR_BUSY, "a server has locked %s and does not answer", folder);
    if (str_eat(&answer, STR("error: ")))
        return error_set(err, ERR_SYSTEM, "%.*s", STR_ARG(answer));
    return error_set(err, ERR_SYSTEM, "the local server did not start: see %s/server.log", folder);
}

static bool join_clients(struct local_server *server, const char *folder, struct error *err) {
    if (!data_folder_create(folder, err))
        return false;
    server->folder_fd = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (server->folder_fd < 0)
        return error_errno(err, "opening %s", folder);
    snprintf(server->socket_path, sizeof(server->socket_path), "/proc/self/fd/%d/server.sock",
             server->folder_fd);
    server->lock_fd =
        openat(server->folder_fd, "clients.lock", O_RDONLY | O_CREAT | O_CLOEXEC, 0644);
    if (server->lock_fd < 0)
        return error_errno(err, "opening %s/clients.lock", folder);
    // A server that is leaving holds the lock until it is gone.
    while (flock(server->lock_fd, LOCK_SH) != 0)
        if (errno != EINTR)
            return error_errno(err, "locking %s/clients.lock", folder);
    return true;
}

bool local_server_connect(struct local_server *server, const char *folder, struct error *err) {
    if (server->lock_fd < 0 && !join_clients(server, folder, err)) {
        local_server_release(server);
        return false;
    }
    for (int pause_ms = BUSY_FIRST_PAUSE_MS;; pause_ms += pause_ms / 2) {
        if (socket_answers(server) || server_start(server, folder, err))
            return true;
        if (err->kind != ERR_BUSY || pause_ms > BUSY_LAST_PAUSE_MS)
            break;
        poll(NULL, 0, pause_ms);
    }
    err->kind = ERR_SYSTEM;
    return false;
}

void local_server_release(struct local_server *server) {
    fd_release(&server->lock_fd);
    fd_release(&server->folder_fd);
    *server = LOCAL_SERVER_CLOSED;
}
