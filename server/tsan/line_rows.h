// What a binary's line table says about a frame, beyond the line that ThreadSanitizer prints.
#pragma once

#include "common/str.h"

// A line of 0 is no row. The column counts bytes from 1, and is 0 where the table has none.
struct line_row {
    struct str file;
    uint32_t line, column;
};

struct frame_rows {
    struct line_row access; // Of the load, store or call itself.
    // The rest is for OCaml. These three are in the file of the frame's own function: its first
    // row, and the nearest on each side of the access.
    struct line_row first, before, after;
    // Where `access` is in another file: the symbol of the function that was inlined, if the binary
    // has it; how many rows between `before` and `after` are like `access`; and which, from 0.
    struct str inlined;
    uint32_t like_count, like_index;
};
