// Makes a very long name or stack fit, so that no report is too large to be judged.
#pragma once

#include "common/buffer.h"
#include "server/tsan/stacks.h"

// Gives `text` if it is within NAME_WHOLE_MAX_BYTES. Otherwise long template arguments and
// parameters become "...", which keeps a function's name wherever it stands, and the result is in
// `scratch`. Only what is still far too long loses its middle.
struct str name_shorten(struct buffer *scratch, struct str text);

// Leaves out the frames that recursion repeats, and then the middle of a stack that still takes
// more than half of the limits. Gives the new count. The frames are a table's (stacks.h).
size_t stack_shorten(struct frame **frames, size_t count);
// The length of the frames' texts.
size_t stack_text_bytes(struct frame *const *frames, size_t count);
