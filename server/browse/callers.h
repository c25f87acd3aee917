// The callers that a site has been seen with.
#pragma once

#include "server/database/db.h"

// Each is a function, or for a lock a way of several. There may be more than it gives.
str_vec browse_callers(struct db *db, struct arena *arena, int64_t site);
// The functions of "f, called by g".
str_vec callers_of_way(struct arena *arena, struct str way);
