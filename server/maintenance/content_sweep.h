// Removes the trees, parts of trees and source files of one project that nothing needs any more.
#pragma once

#include "server/database/db.h"

// Does the slow part, for which a reading connection will do. The result lives in `arena`.
struct content_sweep *content_sweep_begin(struct db *db, struct arena *arena, int64_t project);
// Takes in what has come since, and gives the number of rows that it removed. Call inside a write
// transaction.
int64_t content_sweep_finish(struct content_sweep *sweep, struct db *db);
