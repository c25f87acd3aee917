// The source files of a checkout. No symbolic link is followed, so nothing outside it is read.
#pragma once

#include "common/buffer.h"
#include "common/digest.h"

struct source_facts {
    struct digest digest;
    uint32_t line_count;
    bool is_code; // It starts as text that has a parenthesis or a semicolon.
};

// Reads the regular file at `path` below `root`, of any size, in pieces through `*room`. With
// `only_code`, it goes no further than it takes to tell that. False if there is no such file.
bool source_measure(const char *root, struct str path, bool only_code, struct buffer *room,
                    struct source_facts *facts);
// Replaces `*text` by the regular file at `path` below `root`. False if there is none, or it has
// more than `max_bytes`.
bool source_read(const char *root, struct str path, size_t max_bytes, struct buffer *text);
