#include "client/capture/unwind.h"

#include "client/capture/descendants.h"
#include "client/capture/loaded_code.h"
#include "client/probe/protocol.h"
#include "common/clock.h"
#include "common/file.h"

#include <elfutils/libdwfl.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STOP_WAIT_MS = 1000, POLL_MS = 2, NAME_MAX_BYTES = 64 };

struct walk {
    struct arena *arena;
    Dwfl *dwfl;
    struct dump_stack stack;
    bool has_seen_probe, is_at_signal;
};

// libdw's own search would ask debuginfod servers.
static int find_no_debug_file(UNUSED Dwfl_Module *module, UNUSED void **data,
                              UNUSED const char *name, UNUSED Dwarf_Addr base,
                              UNUSED const char *file, UNUSED const char *link,
                              UNUSED GElf_Word checksum, UNUSED char **found) {
    return -1;
}

static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_linux_proc_find_elf,
                                         .find_debuginfo = find_no_debug_file};

static void dwfl_release(Dwfl **dwfl) {
    dwfl_end(*dwfl);
}

static struct dump_frame frame_at_address(struct walk *walk, Dwarf_Addr address) {
    Dwfl_Module *module = dwfl_addrmodule(walk->dwfl, address);
    Dwarf_Addr bias = 0;
    if (!module || !dwfl_module_getelf(module, &bias))
        return (struct dump_frame){.offset = address};
    struct str path = str_from(dwfl_module_info(module, NULL, NULL, NULL, NULL, NULL, NULL, NULL));
    str_eat_end(&path, STR(" (deleted)"));
    // The kernel's own code is called "[vdso: PID]".
    if (!str_starts(path, STR("/")))
        path = STR("linux-vdso.so.1");
    return (struct dump_frame){.module = arena_copy(walk->arena, path), .offset = address - bias};
}

static int add_frame(Dwfl_Frame *state, void *argument) {
    struct walk *walk = argument;
    Dwarf_Addr address = 0;
    bool is_exact = false; // The innermost frame, a signal's return, or what it interrupted.
    if (!dwfl_frame_pc(state, &address, &is_exact))
        return DWARF_CB_ABORT;
    // A signal handler of the probe's is no part of the test.
    walk->is_at_signal = is_exact && (walk->has_seen_probe || walk->is_at_signal);
    if (walk->is_at_signal) {
        walk->stack.frames.count = 0;
        walk->has_seen_probe = false;
    }
    struct dump_frame frame = frame_at_address(walk, address - !is_exact);
    walk->stack.is_cut_off = walk->stack.frames.count == DUMP_MAX_FRAMES;
    if (str_ends(frame.module, STR("/" PROBE_NAME)))
        walk->has_seen_probe = true;
    else if (!walk->stack.is_cut_off)
        VEC_PUSH(walk->arena, &walk->stack.frames, frame);
    return walk->stack.is_cut_off ? DWARF_CB_ABORT : DWARF_CB_OK;
}

// libdw can attach by itself, but does not reap a thread that is killed meanwhile. The process's
// parent would then wait for ever.
static bool walk_thread(struct walk *walk, pid_t thread, struct error *err) {
    int status = 0;
    if (ptrace(PTRACE_SEIZE, thread, NULL, NULL) != 0)
        return error_errno(err, "ptrace");
    ptrace(PTRACE_INTERRUPT, thread, NULL, NULL);
    if (waitpid(thread, &status, __WALL) != thread || !WIFSTOPPED(status))
        return error_set(err, ERR_NOT_FOUND, "it has ended");
    // Most stacks end in an error, at a frame that does not say that it is the last.
    dwfl_getthread_frames(walk->dwfl, thread, add_frame, walk);
    long signal = status >> 16 == PTRACE_EVENT_STOP ? 0 : WSTOPSIG(status);
    if (ptrace(PTRACE_DETACH, thread, NULL, signal) != 0)
        waitpid(thread, NULL, __WALL);
    return walk->stack.frames.count > 0 || error_set(err, ERR_SYSTEM, "%s", dwfl_errmsg(-1));
}

static bool is_stopped(const struct task *thread) {
    return thread->state == 'T' || thread->state == 't';
}

// One that waits for a disk or for its vfork does not stop, and attaching to it would block.
static task_vec await_stop(struct arena *arena, pid_t process) {
    for (int64_t deadline_ms = monotonic_ms() + STOP_WAIT_MS;; usleep(POLL_MS * 1000)) {
        SCOPED(arena_release) struct arena scratch = {0};
        task_vec threads = task_threads(&scratch, process);
        bool is_any_running = false;
        VEC_EACH (thread, &threads)
            is_any_running |= !is_stopped(thread) && thread->state != 'Z';
        if (!is_any_running || monotonic_ms() >= deadline_ms)
            return task_threads(arena, process);
    }
}

static struct str read_name(struct arena *arena, pid_t thread) {
    struct str name = {0};
    struct error gone;
    return file_read(arena, arena_format(arena, "/proc/%d/task/%d/comm", thread, thread).ptr,
                     NAME_MAX_BYTES, &name, &gone)
               ? str_trim(name)
               : STR("");
}

static struct str name_thread(struct arena *arena, pid_t process, pid_t thread, bool is_fork) {
    struct str own = read_name(arena, thread);
    struct str name = thread == process ? STR("main thread")
                      : str_equal(own, read_name(arena, process))
                          ? arena_format(arena, "thread %d", thread)
                          : arena_format(arena, "thread %d (%.*s)", thread, STR_ARG(own));
    return is_fork ? arena_format(arena, "%s of fork %d", name.ptr, process) : name;
}

bool unwind_stacks_equal(const struct dump_stack *a, const struct dump_stack *b) {
    if (a->frames.count != b->frames.count)
        return false;
    for (size_t i = 0; i < a->frames.count; i++)
        if (a->frames.items[i].offset != b->frames.items[i].offset ||
            !str_equal(a->frames.items[i].module, b->frames.items[i].module))
            return false;
    return true;
}

static void add_stack(struct arena *arena, dump_stack_vec *stacks, struct dump_stack stack,
                      struct str thread) {
    size_t at = 0;
    while (at < stacks->count && !unwind_stacks_equal(&stacks->items[at], &stack))
        at++;
    if (at == stacks->count)
        VEC_PUSH(arena, stacks, stack);
    VEC_PUSH(arena, &stacks->items[at].threads, thread);
}

// By way of a thread, since the process shows no files once its main thread has ended.
static bool attach(Dwfl *dwfl, pid_t thread, struct error *err) {
    SCOPED(arena_release) struct arena scratch = {0};
    struct str maps;
    if (!task_read_maps(&scratch, thread, &maps, err))
        return false;
    loaded_code_vec modules = loaded_code_read(&scratch, maps);
    VEC_EACH (module, &modules) {
        // By this name, libdw reads the kernel's code from the process's memory.
        struct str name = str_starts(module->path, STR("/"))
                              ? arena_copy(&scratch, module->path)
                              : arena_format(&scratch, "[vdso: %d]", thread);
        dwfl_report_module(dwfl, name.ptr, module->start, module->end);
    }
    int failure = dwfl_report_end(dwfl, NULL, NULL);
    failure = failure ? failure : dwfl_linux_proc_attach(dwfl, thread, true);
    if (failure > 0)
        return error_set(err, ERR_SYSTEM, "/proc/%d: %s", thread, strerror(failure));
    return failure == 0 || error_set(err, ERR_SYSTEM, "%s", dwfl_errmsg(-1));
}

bool unwind_process(struct arena *arena, pid_t process, bool is_fork, dump_stack_vec *stacks,
                    struct error *err) {
    SCOPED(dwfl_release) Dwfl *dwfl = allocated(dwfl_begin(&callbacks));
    task_vec threads = await_stop(arena, process);
    bool is_attached = false, has_any = false;
    error_fill(err, ERR_BUSY, "it has ended, or waits in the kernel");
    VEC_EACH (thread, &threads) {
        if (thread->state == 'Z')
            continue;
        if (!is_attached && !attach(dwfl, thread->id, err))
            return false;
        is_attached = true;
        struct walk walk = {.arena = arena, .dwfl = dwfl};
        has_any |= thread->state != 'D' && walk_thread(&walk, thread->id, err);
        add_stack(arena, stacks, walk.stack, name_thread(arena, process, thread->id, is_fork));
    }
    return has_any;
}

void unwind_name_frames(struct arena *arena, struct str module, const char *file,
                        dump_stack_vec *stacks) {
    SCOPED(dwfl_release) Dwfl *dwfl = allocated(dwfl_begin(&callbacks));
    Dwfl_Module *symbols = dwfl_report_elf(dwfl, file, file, -1, 0, true);
    if (!symbols || dwfl_report_end(dwfl, NULL, NULL) != 0)
        return;
    VEC_EACH (stack, stacks)
        VEC_EACH (frame, &stack->frames) {
            if (!str_equal(frame->module, module))
                continue;
            GElf_Off inside = 0;
            GElf_Sym symbol;
            const char *name =
                dwfl_module_addrinfo(symbols, frame->offset, &inside, &symbol, NULL, NULL, NULL);
            // In a stripped file the nearest label may be many functions away.
            if (name && inside < symbol.st_size)
                frame->symbol = arena_copy(arena, str_from(name));
        }
}
