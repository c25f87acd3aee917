// Projects by name.
#pragma once

#include "server/store/db.h"

// The row, or 0.
int64_t project_find(struct db *db, struct str name);
// The row, added if it is missing.
int64_t project_ensure(struct db *db, struct str name);
