// The little that the client needs to know of a log, read in constant memory.
#pragma once

#include "common/error.h"
#include "common/map.h"

struct log_scan {
    uint64_t bytes;
    uint64_t report_count;
    uint64_t stated_count; // What TSan's last line says; 0 if there is no such line.
    bool has_other_lines;  // Than that one.
    struct str failure;    // The first line that tells of an error of TSan's own.
    struct map modules;    // The paths that its frames name, as keys.
};

MUST_USE bool log_scan(struct arena *arena, const char *path, struct log_scan *scan,
                       struct error *err);
