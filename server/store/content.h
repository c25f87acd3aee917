// A project's source files and trees, stored compressed under the digest of their contents.
#pragma once

#include "server/database/db.h"

// Returns the row, adding it if it is missing.
int64_t content_put(struct db *db, int64_t project, struct str bytes);
// The row, or 0.
int64_t content_find(struct db *db, int64_t project, struct str hash);
// False if there is no such row. `*bytes` lives in `arena`.
bool content_get(struct db *db, struct arena *arena, int64_t id, struct str *bytes);
bool content_exists(struct db *db, int64_t id);
