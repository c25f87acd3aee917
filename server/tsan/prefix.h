// What a CI system, test runner or launcher puts before each line of one process. Spaces and
// times are no part of it, so it stays the same from line to line.
#pragma once

#include "common/str.h"

struct prefix {
    char text[160];
    size_t len;
    size_t gap; // The spaces between it and an unindented line.
};

// `before` is what precedes a report's first line.
void prefix_init(struct prefix *prefix, struct str before);
bool prefix_equal(const struct prefix *a, const struct prefix *b);

struct prefix_match {
    bool is_whole;
    size_t shared;   // How many bytes of the prefix the line has.
    struct str rest; // The line after them, without leading spaces.
    size_t gap;      // The spaces before `rest`.
};

void prefix_match(const struct prefix *prefix, struct str line, struct prefix_match *match);
