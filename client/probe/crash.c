// The stack of a crash. It is written from a signal handler, perhaps on a small stack and while
// other threads hold any lock.
#include "client/probe/probe.h"
#include "common/attributes.h"

#include <fcntl.h>
#include <link.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>
#include <unwind.h>

enum { FRAMES_MAX = 256 };

static char path[PROBE_FOLDER_MAX_BYTES + 2 * NUMBER_MAX_BYTES + sizeof PROBE_CRASH];

struct walk {
    long fd;
    size_t frame_count;
    bool is_past_handler;
};

void crash_prepare(const char *stem) {
    CHARS_JOIN(path, sizeof path, stem, PROBE_CRASH);
}

// dladdr would take the loader's lock. A module's code comes before its dynamic section.
static const struct link_map *find_module(uintptr_t address) {
    const struct link_map *found = NULL;
    for (const struct link_map *module = _r_debug.r_map; module; module = module->l_next)
        if (module->l_addr <= address && (!found || module->l_addr > found->l_addr))
            found = module;
    return found && address < (uintptr_t)found->l_ld ? found : NULL;
}

static struct iovec field_of(const char *text) {
    return (struct iovec){(void *)text, chars_length(text) + 1};
}

// At once, since the next frame may be one that the unwinder crashes on.
static void write_frame(const struct walk *walk, uintptr_t address, bool is_mapped) {
    const struct link_map *module = is_mapped ? find_module(address) : NULL;
    char digits[NUMBER_MAX_BYTES];
    const struct iovec fields[] = {
        field_of(chars_number(digits, address - (module ? module->l_addr : 0))),
        field_of(!module           ? ""
                 : *module->l_name ? module->l_name
                                   : PROBE_CRASH_EXECUTABLE)};
    syscall(SYS_writev, walk->fd, fields, COUNT(fields));
}

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *state) {
    struct walk *walk = state;
    int is_interrupted = false; // By a signal, and so not at a return address.
    uintptr_t address = _Unwind_GetIPInfo(context, &is_interrupted);
    walk->is_past_handler |= is_interrupted != 0;
    if (walk->is_past_handler && address != 0)
        write_frame(walk, address - !is_interrupted, true);
    return ++walk->frame_count < FRAMES_MAX ? _URC_NO_REASON : _URC_END_OF_STACK;
}

// After a call of a bad pointer there is no code to unwind, so the context goes back to the call.
static void undo_bad_call(const struct walk *walk, uintptr_t fault, mcontext_t *registers) {
#if defined(__x86_64__)
    if ((uintptr_t)registers->gregs[REG_RIP] != fault)
        return;
    write_frame(walk, fault, false);
    registers->gregs[REG_RIP] = *(const greg_t *)registers->gregs[REG_RSP] - 1;
    registers->gregs[REG_RSP] += (greg_t)sizeof(greg_t);
#elif defined(__aarch64__)
    if (registers->pc != fault)
        return;
    write_frame(walk, fault, false);
    registers->pc = registers->regs[30] - 1;
#else
    (void)walk, (void)fault, (void)registers;
#endif
}

void crash_write_stack(const siginfo_t *info, ucontext_t *context) {
    struct walk walk = {
        .fd = syscall(SYS_openat, AT_FDCWD, path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644)};
    if (walk.fd < 0)
        return;
    char digits[NUMBER_MAX_BYTES];
    struct iovec thread = field_of(chars_number(digits, (uint64_t)syscall(SYS_gettid)));
    syscall(SYS_writev, walk.fd, &thread, 1);
    if (info->si_signo == SIGSEGV && info->si_code > 0)
        undo_bad_call(&walk, (uintptr_t)info->si_addr, &context->uc_mcontext);
    _Unwind_Backtrace(add_frame, &walk);
}
