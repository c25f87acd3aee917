// A sorted table from addresses to things.
#pragma once

#include "common/arena.h"

struct range {
    uint64_t start, end;
    void *value;
    uint32_t rank; // Of ranges with one start, the highest wins.
};

typedef VEC(struct range) range_vec;

void ranges_sort(range_vec *ranges);
// The range that holds `address` and starts nearest to it, or NULL.
const struct range *ranges_find(const range_vec *ranges, uint64_t address);
