#include "client/capture/dumps.h"

#include "client/capture/hangs.h"
#include "client/capture/unwind.h"
#include "common/file.h"

#include <string.h>

enum { DUMPS_MAX = 20, STACK_FILE_MAX_BYTES = 1 << 20 };

// client/probe/protocol.h has the format. A second crash may have cut it short.
static struct dump_stack read_crash_stack(struct arena *arena, const struct process *process) {
    struct dump_stack stack = {0};
    struct str text, field, module;
    struct error missing;
    uint64_t number;
    if (!file_read(arena, arena_format(arena, "%s" PROBE_CRASH, process->stem.ptr).ptr,
                   STACK_FILE_MAX_BYTES, &text, &missing) ||
        !str_next(&text, '\0', &field) || !str_to_u64(field, 10, &number))
        return stack;
    VEC_PUSH(arena, &stack.threads,
             number == (uint64_t)process->record.pid
                 ? STR("main thread")
                 : arena_format(arena, "thread %.*s", STR_ARG(field)));
    while (str_next(&text, '\0', &field) && str_to_u64(field, 10, &number) &&
           str_next(&text, '\0', &module) && !stack.is_cut_off) {
        if (str_equal(module, STR(PROBE_CRASH_EXECUTABLE)))
            module = process->executable;
        stack.is_cut_off = stack.frames.count == DUMP_MAX_FRAMES;
        if (!stack.is_cut_off && !str_ends(module, STR("/" PROBE_NAME)))
            VEC_PUSH(arena, &stack.frames, (struct dump_frame){.module = module, .offset = number});
    }
    return stack;
}

bool dump_of_process(struct arena *arena, const struct process *process, struct dump *dump) {
    const char *name = process->program.name.ptr;
    const struct hang *hang = process->hang;
    if (hang) {
        const char *event = hang->cause == DUMP_TERMINATION ? "was still running at SIGTERM"
                            : hang->is_child ? "was running for a test that timed out"
                                             : "timed out";
        *dump = (struct dump){.cause = hang->cause,
                              .title = arena_format(arena, "%s %s", name, event),
                              .stacks = hang->stacks};
        return hang->stacks.count > 0;
    }
    *dump = (struct dump){
        .cause = DUMP_CRASH,
        .title = arena_format(arena, "%s crashed: %s", name, strsignal(process->record.signal))};
    struct dump_stack stack = read_crash_stack(arena, process);
    VEC_PUSH(arena, &dump->stacks, stack);
    return stack.frames.count > 0;
}

// As in each round of a repeated run.
static bool is_alike(const struct dump *a, const struct dump *b) {
    if (a->program != b->program || !str_equal(a->title, b->title) ||
        a->stacks.count != b->stacks.count)
        return false;
    for (size_t i = 0; i < a->stacks.count; i++)
        if (!unwind_stacks_equal(&a->stacks.items[i], &b->stacks.items[i]))
            return false;
    return true;
}

static struct dump_stack copy_stack(struct arena *arena, const struct dump_stack *stack) {
    struct dump_stack copy = {.is_cut_off = stack->is_cut_off};
    VEC_EACH (thread, &stack->threads)
        VEC_PUSH(arena, &copy.threads, arena_copy(arena, *thread));
    VEC_EACH (frame, &stack->frames)
        VEC_PUSH(arena, &copy.frames,
                 (struct dump_frame){.module = arena_copy(arena, frame->module),
                                     .offset = frame->offset});
    return copy;
}

void dump_add(struct arena *arena, struct run *run, const struct dump *dump) {
    if (run->dumps.count == DUMPS_MAX)
        return;
    VEC_EACH (earlier, &run->dumps)
        if (is_alike(earlier, dump))
            return;
    struct dump copy = {dump->program, dump->cause, arena_copy(arena, dump->title), {0}};
    VEC_EACH (stack, &dump->stacks)
        VEC_PUSH(arena, &copy.stacks, copy_stack(arena, stack));
    VEC_EACH (module, &run->programs.items[dump->program].modules)
        if (module->file.len > 0)
            unwind_name_frames(arena, module->path, module->file.ptr, &copy.stacks);
    VEC_PUSH(arena, &run->dumps, copy);
}
