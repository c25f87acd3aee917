// The lines with which ThreadSanitizer gives up, and what a user can do about each.
#pragma once

#include "common/str.h"

struct fatal_cause {
    const char *sign; // What the line contains.
    const char *cure; // A sentence, or "".
    bool is_crash;    // Of the program, and not of TSan.
    bool is_aslr;     // The kernel's address randomization is at fault.
};

struct fatal {
    struct str message; // The line from where TSan's text starts.
    const struct fatal_cause *cause;
};

extern const char fatal_aslr_cure[];

// False if `line` is no such line.
bool fatal_recognize(struct str line, struct fatal *fatal);
// For text that is known to tell of a failure. Never NULL: an unknown cause has no cure.
const struct fatal_cause *fatal_cause_of(struct str text);
