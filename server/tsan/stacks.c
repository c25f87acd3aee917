#include "server/tsan/stacks.h"

#include "server/tsan/frame.h"

struct known_frame *stacks_find_frame(struct stacks *stacks, struct known_frame *callee,
                                      struct str text) {
    struct known_frame **callers = callee ? callee->callers : stacks->top.callers;
    if (callers[0] && str_equal(callers[0]->text, text))
        return callers[0];
    struct known_frame *found = callers[1] && str_equal(callers[1]->text, text)
                                    ? callers[1]
                                    : map_get(&stacks->frames, text);
    if (found) {
        callers[1] = callers[0];
        callers[0] = found;
    }
    return found;
}

struct known_frame *stacks_add_frame(struct stacks *stacks, struct str text) {
    struct map_entry *entry = map_entry(stacks->arena, &stacks->frames, text);
    if (!entry->value) {
        struct known_frame *known = ARENA_NEW(stacks->arena, struct known_frame, 1);
        known->text = entry->key;
        known->is_whole = frame_read(known->text, &known->frame);
        known->frame.index = (uint32_t)stacks->log->frames.count;
        known->frame.program = stacks->program;
        VEC_PUSH(stacks->arena, &stacks->log->frames, &known->frame);
        entry->value = known;
    }
    return entry->value;
}

struct stack *stacks_add(struct stacks *stacks, struct frame *const *frames, size_t count) {
    struct str key = {(const char *)frames, count * sizeof(struct frame *)};
    struct map_entry *entry = map_entry(stacks->arena, &stacks->stacks, key);
    if (!entry->value) {
        struct stack *stack = ARENA_NEW(stacks->arena, struct stack, 1);
        // The table's copy of the key is the list of frames.
        stack->frames.items = (struct frame **)entry->key.ptr;
        stack->frames.count = stack->frames.capacity = count;
        if (count > 0)
            frames[0]->is_innermost = true;
        stack->index = (uint32_t)stacks->log->stacks.count;
        VEC_PUSH(stacks->arena, &stacks->log->stacks, stack);
        entry->value = stack;
    }
    return entry->value;
}
