// Days as people type them: YYYY-MM-DD, in UTC.
#pragma once

#include "common/arena.h"

// Gives the day's first second. False for other text, and for a day that does not exist.
bool date_read(struct str text, int64_t *seconds);
struct str date_write(struct arena *arena, int64_t seconds);
