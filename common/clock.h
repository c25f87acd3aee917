// Time for deadlines and durations.
#pragma once

#include <stdint.h>

enum { MS_PER_S = 1000 };

// Of CLOCK_MONOTONIC, which never goes back.
int64_t monotonic_ms(void);
int64_t monotonic_s(void);
