// Cuts a stream into lines as a terminal would show them: no colours, carriage returns or NULs.
// The lines do not depend on how the stream was cut into pieces. A zeroed cutter is ready.
#pragma once

#include "common/buffer.h"

struct line {
    struct str text;      // Valid until the cutter is next used.
    uint32_t number;      // From 1. A carriage return starts a line, but does not count as one.
    bool is_overlong;     // It passed LINE_MAX_BYTES, and only its two ends are left.
    bool hides_sanitizer; // The part that is gone named ThreadSanitizer.
};

struct lines {
    struct str piece;      // What is left of the piece being cut.
    bool piece_is_plain;   // It has nothing to remove.
    struct buffer partial; // The start of a line from earlier pieces.
    struct buffer shown;   // A line with its controls removed.
    struct str unsent;     // What is left of `shown`.
    uint32_t line_feeds, number;
    bool is_overlong, hides_sanitizer; // Of `partial`.
};

// `piece` must stay valid until lines_next gives false.
void lines_feed(struct lines *lines, struct str piece);
bool lines_next(struct lines *lines, struct line *line);
// Leaves the cutter ready for another stream.
void lines_release(struct lines *lines);
