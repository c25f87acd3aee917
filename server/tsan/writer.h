// A report as clean text in TSan's format. Parsing the text gives the same report again.
#pragma once

#include "common/buffer.h"
#include "server/tsan/report.h"

void report_write(struct buffer *out, const struct report *report);

// The frames of one log that have been written before.
struct frame_texts {
    struct arena *arena;
    struct str *by_index; // Zeroed at first, with room for each of the log's frames.
};

// The same, for many reports of one log: each frame is formatted once.
void report_write_with(struct buffer *out, const struct report *report, struct frame_texts *texts);
