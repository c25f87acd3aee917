// What the client can tell of a log by itself, for when no server reads it.
#pragma once

#include "common/arena.h"

struct offline_check {
    bool may_hold_reports; // Also if the log is compressed, UTF-16 or unreadable.
    struct str fatal_line; // The first with which TSan plainly gave up, or empty.
};

// Reads in constant memory.
struct offline_check offline_check_log(struct arena *arena, const char *path);
