#include "server/symbols/sandbox.h"

#include "common/arena.h"
#include "common/file.h"

#include <errno.h>
#include <fcntl.h>
#include <seccomp.h>
#include <sys/resource.h>
#include <unistd.h>

// A sanitizer reserves terabytes before main, so the limit counts from what is mapped already.
static bool mapped_bytes(uint64_t *bytes, struct error *err) {
    char text[64];
    SCOPED(fd_release) int fd = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    ssize_t len = fd < 0 ? -1 : read(fd, text, sizeof(text));
    if (len < 0)
        return error_errno(err, "reading /proc/self/statm");
    struct str rest = {text, (size_t)len};
    struct str pages = {0};
    if (!str_next(&rest, ' ', &pages) || !str_to_u64(pages, 10, bytes))
        return error_set(err, ERR_SYSTEM, "/proc/self/statm does not start with a number");
    *bytes *= (uint64_t)sysconf(_SC_PAGESIZE);
    return true;
}

// A stricter limit that the process already has stays.
static bool lower_limit(int resource, rlim_t soft, rlim_t hard) {
    struct rlimit limit;
    if (getrlimit((unsigned)resource, &limit) != 0)
        return false;
    limit.rlim_cur = soft < limit.rlim_cur ? soft : limit.rlim_cur;
    limit.rlim_max = hard < limit.rlim_max ? hard : limit.rlim_max;
    return setrlimit((unsigned)resource, &limit) == 0;
}

static bool filter_calls(void) {
    static const int allowed[] = {
        SCMP_SYS(brk), SCMP_SYS(mmap), SCMP_SYS(mremap), SCMP_SYS(munmap), SCMP_SYS(mprotect),
        SCMP_SYS(madvise), SCMP_SYS(write), SCMP_SYS(exit_group),
        SCMP_SYS(sysinfo), // For glibc's qsort.
        // The sanitizers' allocators need these.
        SCMP_SYS(futex), SCMP_SYS(sched_yield), SCMP_SYS(clock_gettime), SCMP_SYS(rt_sigreturn),
        SCMP_SYS(rt_sigprocmask), SCMP_SYS(getpid), SCMP_SYS(gettid), SCMP_SYS(sigaltstack)};
    // An error, not death: libdw tries to open the files that a binary names, and goes on.
    scmp_filter_ctx filter = allocated(seccomp_init(SCMP_ACT_ERRNO(EPERM)));
    int status = seccomp_attr_set(filter, SCMP_FLTATR_API_SYSRAWRC, 1);
    for (size_t i = 0; i < COUNT(allowed) && status == 0; i++)
        status = seccomp_rule_add(filter, SCMP_ACT_ALLOW, allowed[i], 0);
    status = status == 0 ? seccomp_load(filter) : status;
    seccomp_release(filter);
    errno = -status;
    return status == 0;
}

bool sandbox_enter(uint64_t memory_bytes, unsigned cpu_seconds, struct error *err) {
    uint64_t mapped = 0;
    if (!mapped_bytes(&mapped, err))
        return false;
    // The soft limit on time comes first, as its signal names the cause.
    if (!lower_limit(RLIMIT_AS, mapped + memory_bytes, mapped + memory_bytes) ||
        !lower_limit(RLIMIT_CPU, cpu_seconds, cpu_seconds + 1) || !lower_limit(RLIMIT_CORE, 0, 0))
        return error_errno(err, "setting limits");
    return filter_calls() || error_errno(err, "installing a seccomp filter");
}
