// A report whose lines are still arriving. Other output may lie between them, so a draft takes a
// line only where it fits.
#pragma once

#include "common/buffer.h"
#include "common/limits.h"
#include "server/tsan/prefix.h"
#include "server/tsan/stacks.h"

struct draft {
    struct stacks *stacks;
    struct prefix prefix;
    size_t report;       // Its place in log.reports.
    unsigned rulers;     // Since its last line.
    bool is_interrupted; // A later report with the same prefix began, and the rulers are its.
    bool after_blank;
    size_t text_bytes;
    bool is_full; // It has reached the limits on a report, and keeps no further section.
    bool has_shortened_stack;
    struct buffer shortened; // For name_shorten.

    struct section sections[REPORT_MAX_SECTIONS];
    size_t section_count, access_count;
    bool has_frames;
    // The last section's stack.
    struct frame *frames[STACK_MAX_FRAMES];
    size_t frame_count, frame_bytes;
    bool is_stack_shortened;
    uint64_t next_number;
    // A frame that lacks its module and the lines after it, which a terminal may have wrapped.
    struct buffer wrapped;
    bool may_be_wrapped;
    // A line that is either an unknown header or other output: what follows decides.
    struct buffer stray;
    bool stray_is_indented; // As a header is, after a blank line.
};

struct draft *draft_create(void);
// Accepts a pointer to NULL.
void draft_release(struct draft **draft);
size_t draft_memory_bytes(const struct draft *draft);

// A draft serves one report after another.
void draft_start(struct draft *draft, struct stacks *stacks, size_t report);
// Takes "#3 text" from the start of `*line`, and leaves what follows the frame. `is_doubtful` says
// that the line did not start with it, so it must be whole and have the very next number.
bool draft_take_frame(struct draft *draft, struct str *line, bool is_doubtful);
// False for an access that the report cannot have, which is of a report that lost its first line.
bool draft_take_header(struct draft *draft, struct str header, enum section_kind kind);
void draft_take_lost_stack(struct draft *draft);
// Any other line that has the report's prefix, with the number of spaces before it.
void draft_take_stray(struct draft *draft, struct str text, size_t gap);
// Copies the sections to the report.
void draft_finish(struct draft *draft, struct report *report);
