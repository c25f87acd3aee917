// What the client can tell of a log by itself, for when no server reads it.
#pragma once

#include "common/arena.h"
#include "common/tsan_fatal.h"

struct offline_check {
    bool may_hold_reports;           // Also if the log is compressed, UTF-16 or unreadable.
    struct str fatal_line;           // The first with which TSan gave up, or empty.
    const struct fatal_cause *cause; // Of that line.
};

struct offline_check offline_check_log(struct arena *arena, const char *path);
