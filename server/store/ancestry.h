// The order of commits, from the parents that runs have told. Time never orders them.
#pragma once

#include "server/database/db.h"

enum containment { CONTAINS_NO, CONTAINS_YES, CONTAINS_UNTOLD };

void ancestry_add(struct db *db, int64_t project, struct str commit, const str_vec *parents);
// Whether `ancestor` is `commit` or in its history. A shallow clone can leave that untold.
enum containment ancestry_contains(struct db *db, int64_t project, struct str commit,
                                   struct str ancestor);
