// TSan sleeps a second at exit if another thread lives, to catch its races with the exit. After one
// Domain.spawn an idle thread of the runtime's always does. So the probe waits instead, and only
// while a thread can still run the program's code.
#include "client/probe/provoke.h"

#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

int __cxa_atexit(void (*function)(void *), void *argument, void *library);

#define WAIT_MAX_NS MILLISECONDS(1000)
#define POLL_MIN_NS MICROSECONDS(100)
#define POLL_MAX_NS MILLISECONDS(10)

static bool is_wanted;

void exit_wait_start(const char *tsan_options) {
    const char *last = tsan_options ? chars_find(tsan_options, "atexit_sleep_ms=") : NULL;
    is_wanted = threads && last && chars_after(last, PROBE_EXIT_OPTION);
}

static bool may_any_run(const struct thread *self) {
    int64_t cpu_ns = threads_cpu_ns(self);
    bool has_own = false, has_running = false;
    THREADS_EACH (thread) {
        enum activity activity = thread == self ? ACTIVITY_ENDED : thread_activity(thread);
        if (thread_kind_is_runtime(thread->kind))
            has_running |= activity == ACTIVITY_RUNNING;
        else if (activity == ACTIVITY_BLOCKED)
            has_own = true;
        else if (activity != ACTIVITY_ENDED)
            return true;
    }
    // One that ran meanwhile may have woken another that was already looked at.
    return threads->has_unlisted || (has_own && has_running) || threads_cpu_ns(self) != cpu_ns;
}

// The child of a vfork shares the list.
static bool has_had_threads(void) {
    return is_wanted && threads->pid == syscall(SYS_getpid);
}

bool exit_wait(void) {
    if (!has_had_threads())
        return false;
    bool has_waited = false;
    int64_t deadline_ns = clock_now_ns() + WAIT_MAX_NS, poll_ns = POLL_MIN_NS;
    for (; may_any_run(threads_self()) && clock_now_ns() < deadline_ns; has_waited = true) {
        syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = poll_ns}, NULL);
        poll_ns += poll_ns < POLL_MAX_NS ? poll_ns / 2 : 0;
    }
    return has_waited;
}

static void wait_at_exit(void *unused) {
    (void)unused;
    exit_wait();
}

// What is registered now runs after the destructors of all libraries, and before TSan finishes.
__attribute__((destructor)) static void wait_last(void) {
    if (has_had_threads())
        __cxa_atexit(wait_at_exit, NULL, NULL);
}
