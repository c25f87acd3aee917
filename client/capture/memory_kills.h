// How many processes the kernel has killed for lack of memory, in racebook's control group.
#pragma once

#include <stdint.h>

// 0 if the kernel does not say. /proc and /sys are looked for below `root`, which is usually "".
uint64_t memory_kills_count(const char *root);
