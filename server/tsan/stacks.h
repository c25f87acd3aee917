// Makes equal frames, and equal stacks, of one program the same object.
#pragma once

#include "common/map.h"
#include "server/tsan/report.h"

// Every frame that a table gives out is the first member of one of these.
struct known_frame {
    struct frame frame;
    struct str text;
    bool is_whole; // As frame_read says.
    // The frames that last followed this one. Comparing with them costs less than hashing.
    struct known_frame *callers[2];
};

struct stacks {
    struct arena *arena;
    struct log *log;
    int32_t program;
    struct map frames, stacks;
    struct known_frame top; // Stands before each stack's first frame.
};

// The frame with exactly this text if it has been seen before, else NULL.
// `callee` is the frame before it in its stack, or NULL.
struct known_frame *stacks_find_frame(struct stacks *stacks, struct known_frame *callee,
                                      struct str text);
// Finds the frame, or reads it and adds it to the log.
struct known_frame *stacks_add_frame(struct stacks *stacks, struct str text);
// Finds the stack, or copies it and adds it to the log.
struct stack *stacks_add(struct stacks *stacks, struct frame *const *frames, size_t count);
