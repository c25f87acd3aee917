#include "server/symbols/sandbox.h"

#include "common/file.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#if defined(__x86_64__)
#define NATIVE_ARCH AUDIT_ARCH_X86_64
#elif defined(__aarch64__)
#define NATIVE_ARCH AUDIT_ARCH_AARCH64
#elif defined(__riscv) && __riscv_xlen == 64
#define NATIVE_ARCH AUDIT_ARCH_RISCV64
#elif defined(__powerpc64__) && defined(__LITTLE_ENDIAN__)
#define NATIVE_ARCH AUDIT_ARCH_PPC64LE
#elif defined(__s390x__)
#define NATIVE_ARCH AUDIT_ARCH_S390X
#else
#error "Add this architecture's AUDIT_ARCH constant."
#endif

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

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define RETURN(action) BPF_STMT(BPF_RET | BPF_K, action)
#define ALLOW(call) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_##call, 0, 1), RETURN(SECCOMP_RET_ALLOW)

static bool filter_calls(void) {
    struct sock_filter rules[] = {
        LOAD(arch),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, NATIVE_ARCH, 1, 0),
        RETURN(SECCOMP_RET_KILL_PROCESS),
        LOAD(nr),
        ALLOW(brk),
        ALLOW(mmap),
        ALLOW(mremap),
        ALLOW(munmap),
        ALLOW(mprotect),
        ALLOW(madvise),
        ALLOW(write),
        ALLOW(exit_group),
        ALLOW(sysinfo), // For glibc's qsort.
        // The sanitizers' allocators need these.
        ALLOW(futex),
        ALLOW(sched_yield),
        ALLOW(clock_gettime),
        ALLOW(rt_sigreturn),
        ALLOW(rt_sigprocmask),
        ALLOW(getpid),
        ALLOW(gettid),
        ALLOW(sigaltstack),
        // An error, not death: libdw tries to open the files that a binary names, and goes on.
        RETURN(SECCOMP_RET_ERRNO | EPERM),
    };
    struct sock_fprog program = {COUNT(rules), rules};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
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
