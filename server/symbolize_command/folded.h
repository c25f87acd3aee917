// Folded stacks, as flame graph tools read them: "hot;camlHot.entry;Hot.fun_161 57".
#pragma once

#include "common/buffer.h"
#include "server/symbolize_command/catalog.h"

// The different frames of many stacks. Zeroed at first.
struct folded_frames {
    struct map inner, outer; // A stack's last frame, and the others: to struct folded_frame.
};

// The line less its count; empty if it is no folded stack.
struct str folded_stack_of(struct str line);
void folded_add(struct arena *arena, struct folded_frames *frames, struct str stack);
// Asks the builds that the user named.
void folded_resolve(struct catalog *catalog, struct arena *arena, struct folded_frames *frames);
// `stack` has been added.
void folded_write(const struct folded_frames *frames, struct str stack, struct buffer *out);
