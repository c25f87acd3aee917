// The lines that the command understands, read and written again. No I/O.
#pragma once

#include "common/buffer.h"
#include "server/symbols/answer.h"
#include "server/tsan/report.h"

enum line_kind {
    LINE_TEXT,
    LINE_FRAME,          // TSan's "#3 f file:line (module+0x12)".
    LINE_SAMPLE,         // perf's "55d0c1a2b3c4 f+0x34 (/path/module)".
    LINE_UNKNOWN_SAMPLE, // The same with "[unknown]" for the function.
    LINE_FOLDED,         // "main;f;g 12". Its subject is for folded.h.
    LINE_ADDRESS,        // "0x12ab" or "12ab" alone.
};

// It borrows from the input. A line is `before`, its subject and `after`.
struct input_line {
    enum line_kind kind;
    struct str text; // All of it, with its line end.
    struct str before, after;
    uint64_t number;             // A frame's.
    struct frame frame;          // For a sample, only `module` and `symbol`.
    struct question question;    // For all but text and folded stacks.
    struct str symbol_offset;    // A sample's "+0x34", if it has one.
    const struct answer *answer; // For the caller to fill. NULL if no binary fits.
};

// `previous` may be NULL.
struct input_line input_line_read(struct arena *arena, struct str text,
                                  const struct input_line *previous);

// Of the stack that is being written. It starts zeroed.
struct numbering {
    uint64_t next;  // The number that its next frame has in the input.
    uint64_t added; // The inlined frames that it has gained so far.
};

// Not for a folded stack.
void input_line_write(struct arena *arena, const struct input_line *line,
                      struct numbering *numbering, struct buffer *out);
