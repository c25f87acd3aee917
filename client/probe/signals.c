// The signals that end a program. Only a process's parent learns how it ended, and the parent may
// be a script that does not care. So the probe handles those that have their default action.
#include "client/probe/next.h"
#include "client/probe/probe.h"
#include "common/attributes.h"

#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

// glibc's other name for sigaction. TSan does not intercept it, and goes on telling the program
// that the signal has its default action.
__attribute__((weak)) int __sigaction(int number, const struct sigaction *action,
                                      struct sigaction *before);

// The program's own handlers may come to run on it, and TSan may report from there.
enum { SIGNAL_STACK_BYTES = 512 << 10 };
enum { TERMINATION_WAIT_MS = 500, CRASH_WAIT_MS = 2000 };

static const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};
static const int others[] = {SIGTERM, SIGINT, SIGHUP, SIGPIPE, SIGQUIT, SIGALRM};

static bool is_crash(int number) {
    for (size_t i = 0; i < COUNT(crashes); i++)
        if (crashes[i] == number)
            return true;
    return false;
}

// Unlike a sleep, it ends when the process has been stopped and goes on.
static void wait_ms(long ms) {
    uint64_t no_signals = 0;
    syscall(SYS_rt_sigtimedwait, &no_signals, NULL,
            &(struct timespec){ms / 1000, ms % 1000 * 1000000}, sizeof no_signals);
}

static void die_of(int number) {
    static const struct sigaction by_default = {.sa_handler = SIG_DFL};
    __sigaction(number, &by_default, NULL);
    syscall(SYS_tgkill, syscall(SYS_getpid), syscall(SYS_gettid), number);
}

// Returns the signal to die of. The first thread to crash writes its stack, and may crash at that.
static int take_crash(int number, const siginfo_t *info, void *context) {
    static atomic_int first_thread, first_number;
    int self = (int)syscall(SYS_gettid), thread = 0;
    if (atomic_compare_exchange_strong(&first_thread, &thread, self)) {
        first_number = number;
        probe.record->signal = number;
        crash_write_stack(info, context);
    } else if (thread != self) {
        wait_ms(CRASH_WAIT_MS);
    }
    return first_number ? first_number : number;
}

// Such a SIGTERM may be meant for the whole job, and then racebook is about to take the stacks.
static bool is_from_outside(const siginfo_t *info) {
    return info->si_pid != syscall(SYS_getpid) && info->si_pid != syscall(SYS_getppid);
}

static void on_fatal_signal(int number, siginfo_t *info, void *context) {
    if (probe.record->pid != syscall(SYS_getpid)) {
        probe.record->fork_signal = number;
    } else if (is_crash(number)) {
        number = take_crash(number, info, context);
    } else {
        probe.record->signal = number;
        if (number == SIGTERM && is_from_outside(info))
            wait_ms(TERMINATION_WAIT_MS);
    }
    die_of(number);
}

static void watch(int number) {
    static const struct sigaction action = {
        .sa_sigaction = on_fatal_signal,
        .sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK,
    };
    struct sigaction before;
    if (__sigaction && __sigaction(number, NULL, &before) == 0 && before.sa_handler == SIG_DFL)
        __sigaction(number, &action, NULL);
}

void signals_give_stack(void **memory) {
    if (!*memory) {
        long address = syscall(SYS_mmap, NULL, (long)SIGNAL_STACK_BYTES, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0L);
        *memory = address == -1 ? NULL : (void *)address;
    }
    if (*memory)
        syscall(SYS_sigaltstack, &(stack_t){.ss_sp = *memory, .ss_size = SIGNAL_STACK_BYTES}, NULL);
}

static bool is_watching;

void signals_watch(void) {
    for (size_t i = 0; i < COUNT(crashes); i++)
        watch(crashes[i]);
    for (size_t i = 0; i < COUNT(others); i++)
        watch(others[i]);
    signals_give_stack(&(void *){NULL});
    is_watching = true;
}

// A test framework's crash handler restores the default action, and raises the signal again.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved.

EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *before) {
    if (!is_watching || !action || !is_crash(number))
        return NEXT(sigaction)(number, action, before);
    int result = NEXT(sigaction)(number, action, before);
    watch(number);
    return result;
}

EXPORT sighandler_t signal(int number, sighandler_t handler) {
    if (!is_watching || !is_crash(number))
        return NEXT(signal)(number, handler);
    sighandler_t before = NEXT(signal)(number, handler);
    watch(number);
    return before;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
