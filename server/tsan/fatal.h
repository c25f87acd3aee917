// The lines with which ThreadSanitizer gives up, and what a user can do about each.
#pragma once

#include "common/str.h"

struct fatal {
    struct str message; // The line from where TSan's text starts.
    const char *cure;   // A sentence, or "".
    bool is_crash;      // Of the program, and not of TSan.
};

// False if `line` is no such line.
bool fatal_recognize(struct str line, struct fatal *fatal);
