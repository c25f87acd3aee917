// The events of a test program: how it was started, and what it prints about its cases. Each says
// how long the log was then, so the client can tell in which case each report came.
#include "client/probe/events.h"

#include "client/probe/probe.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

// What pthread_atfork calls.
__attribute__((weak)) int __register_atfork(void (*prepare)(void), void (*parent)(void),
                                            void (*child)(void), void *library);

enum { PATH_BYTES = sizeof probe.stem + sizeof PROBE_EVENTS + NUMBER_MAX_BYTES };

static int32_t pid; // 0 until the events have started.
static atomic_uint count;

bool events_are_on(void) {
    return pid != 0 && !probe.record->has_lost_events;
}

// A test that closes or counts its descriptors must find none of the probe's.
long events_open(void) {
    char path[PATH_BYTES];
    CHARS_JOIN(path, sizeof path, probe.stem, PROBE_EVENTS);
    return syscall(SYS_openat, AT_FDCWD, path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
}

static void write_event(long fd, struct probe_event event, const char *text) {
    struct iovec pieces[] = {{&event, sizeof event}, {(void *)text, event.length}};
    if (syscall(SYS_writev, fd, pieces, 2) != (long)(sizeof event + event.length))
        probe.record->has_lost_events = true;
}

void events_write(long fd, enum probe_event_type type, const char *text, size_t length) {
    write_event(fd, (struct probe_event){.type = type, .pid = pid, .length = (uint32_t)length},
                text);
}

static uint64_t log_bytes(void) {
    char path[PATH_BYTES], digits[NUMBER_MAX_BYTES];
    CHARS_JOIN(path, sizeof path, probe.stem, PROBE_LOG ".", chars_number(digits, (uint64_t)pid));
    struct statx status;
    if (syscall(SYS_statx, AT_FDCWD, path, 0, STATX_SIZE, &status) == 0)
        return status.stx_size;
    probe.record->has_lost_events |= errno != ENOENT;
    return 0;
}

static void add(struct probe_event event, const char *text) {
    int errno_before = errno;
    long fd = events_open();
    write_event(fd, event, text);
    if (fd >= 0)
        syscall(SYS_close, fd);
    errno = errno_before;
}

void events_add(enum probe_event_type type, const char *text, size_t length) {
    // The child of a vfork shares this memory, and its output is its own.
    if (pid != syscall(SYS_getpid))
        return;
    int errno_before = errno;
    probe.record->has_lost_events |= count++ >= PROBE_MAX_EVENTS;
    add((struct probe_event){type, pid, (uint32_t)length, 0, log_bytes()}, text);
    errno = errno_before;
}

static void start_fork(void) {
    struct probe_event event = {EVENT_FORK, (int32_t)syscall(SYS_getpid), 0, pid, count};
    pid = event.pid;
    count = 0;
    if (events_are_on())
        add(event, "");
}

void events_start(char **arguments, char **environment) {
    pid = probe.record->pid;
    long fd = events_open();
    launch_describe(fd, arguments, environment);
    if (fd >= 0)
        syscall(SYS_close, fd);
    if (__register_atfork)
        __register_atfork(NULL, NULL, start_fork, NULL);
}
