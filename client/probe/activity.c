// What another thread is doing, as the kernel tells it.
#include "client/probe/provoke.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static int64_t clock_read_ns(clockid_t clock) {
    struct timespec time;
    if (syscall(SYS_clock_gettime, clock, &time) != 0)
        return -1;
    return time.tv_sec * MILLISECONDS(1000) + time.tv_nsec;
}

int64_t clock_now_ns(void) {
    return clock_read_ns(CLOCK_MONOTONIC);
}

int64_t clock_own_cpu_ns(void) {
    return clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
}

int64_t clock_process_cpu_ns(void) {
    return clock_read_ns(CLOCK_PROCESS_CPUTIME_ID);
}

int64_t thread_cpu_ns(struct thread *thread) {
    enum { CLOCK_KIND_BITS = 3, CLOCK_OF_THREAD = 6 }; // The kernel's numbering of CPU clocks.
    int tid = thread->tid;
    if (tid == TID_FREE || tid == TID_STARTING)
        return tid == TID_FREE ? -1 : 0;
    int64_t cpu_ns =
        clock_read_ns((clockid_t)(~(unsigned)tid << CLOCK_KIND_BITS | CLOCK_OF_THREAD));
    if (cpu_ns < 0)
        atomic_compare_exchange_strong(&thread->tid, &tid, TID_FREE);
    return cpu_ns;
}

int64_t threads_cpu_ns(const struct thread *self) {
    int64_t sum = 0;
    THREADS_EACH (thread)
        if (thread != self && thread->delay == DELAY_NONE)
            sum += thread_cpu_ns(thread) + 1;
    return sum;
}

int threads_count_others(const struct thread *self) {
    int count = 0;
    THREADS_EACH (thread)
        count +=
            thread != self && !thread_kind_is_runtime(thread->kind) && thread_cpu_ns(thread) >= 0;
    return count;
}

// Reads a decimal number or one with "0x", and the blank after it.
static uint64_t take_number(const char **text) {
    const char *hex = chars_after(*text, "0x"), *at = hex ? hex : *text;
    uint64_t number = 0;
    for (; *at > ' '; at++)
        number = number * (hex ? 16 : 10) + (uint64_t)(*at <= '9' ? *at - '0' : *at - 'a' + 10);
    *text = *at ? at + 1 : at;
    return number;
}

// `call` is the number of a system call, its six arguments, the stack pointer and the code's
// address.
static enum activity activity_in_call(const char *call) {
    if (chars_after(call, "running") || chars_after(call, "-1"))
        return ACTIVITY_RUNNING;
    uint64_t number = take_number(&call), arguments[8];
    for (size_t i = 0; i < sizeof arguments / sizeof *arguments; i++)
        arguments[i] = take_number(&call);
    // TSan makes its own system calls, where the program would call libc.
    if ((number == SYS_read || number == SYS_nanosleep) && symbolizer_is_in_tsan(arguments[7]))
        return ACTIVITY_SYMBOLIZING;
    switch (number) {
    case SYS_futex:
        if (arguments[3] && arguments[3] != (uintptr_t)&locks_never)
            return ACTIVITY_WAITING;
        return arguments[1] & FUTEX_PRIVATE_FLAG ? ACTIVITY_BLOCKED : ACTIVITY_WAITING;
    case SYS_nanosleep:
    case SYS_clock_nanosleep:
        return ACTIVITY_SLEEPING;
    case SYS_pselect6:
        return arguments[0] == 0 ? ACTIVITY_SLEEPING : ACTIVITY_WAITING;
    case SYS_mmap:
    case SYS_munmap:
    case SYS_madvise:
    case SYS_mprotect:
        return ACTIVITY_RUNNING; // It waits for the kernel's lock on the address space.
    default:
        return ACTIVITY_WAITING;
    }
}

enum activity thread_activity(struct thread *thread) {
    int tid = thread->tid;
    int64_t cpu_ns = thread_cpu_ns(thread);
    if (cpu_ns < 0)
        return ACTIVITY_ENDED;
    if (tid <= 0 || thread_cpu_ns(thread) != cpu_ns)
        return ACTIVITY_RUNNING;
    // Only this file tells a thread that waits for a core from one that is blocked.
    char text[192], digits[NUMBER_MAX_BYTES];
    CHARS_JOIN(text, sizeof text, "/proc/self/task/", chars_number(digits, (uint64_t)tid),
               "/syscall");
    long fd = syscall(SYS_openat, AT_FDCWD, text, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return ACTIVITY_SLEEPING;
    long length = syscall(SYS_read, fd, text, sizeof text - 1);
    syscall(SYS_close, fd);
    if (length <= 0)
        return ACTIVITY_SLEEPING;
    text[length] = '\0';
    return activity_in_call(text);
}
