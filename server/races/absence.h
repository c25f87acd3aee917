// When a race that no longer shows can be called fixed.
#pragma once

#include <stdint.h>

// How many runs in a row must miss a race that showed in `hits` of `runs` before chance is an
// unlikely reason: under one in a thousand.
int64_t absence_misses_needed(int64_t hits, int64_t runs);
