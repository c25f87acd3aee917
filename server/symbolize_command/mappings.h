// Where a profile's processes had loaded their files, from `perf script --show-mmap-events`.
#pragma once

#include "common/map.h"

// Zeroed at first.
struct mappings {
    struct arena arena;
    struct map by_path;
};

// Does nothing for a line that tells of no mapping.
void mappings_read_line(struct mappings *mappings, struct str line);
// By the latest mapping of `path` that holds the address.
bool mappings_find_offset(const struct mappings *mappings, struct str path, uint64_t address,
                          uint64_t *offset);
