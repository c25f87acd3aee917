// The order of commits, from the parents that runs have told. Time never orders them.
#pragma once

#include "server/database/db.h"

void ancestry_add(struct db *db, int64_t project, struct str commit, const str_vec *parents);
// None if no run has told them. A first commit has one, which is empty.
str_vec ancestry_parents(struct db *db, struct arena *arena, int64_t project, struct str commit);
// Up to two of the commits that runs have had or told of, in the order of their ids.
str_vec commits_starting(struct db *db, struct arena *arena, int64_t project, struct str start);
