// Projects, and what their runs say of them.
#pragma once

#include "server/database/db.h"

// The row, or 0.
int64_t project_find(struct db *db, struct str name);
// The row, added if it is missing.
int64_t project_ensure(struct db *db, struct str name);
// No other project may have the name.
void project_rename(struct db *db, int64_t project, struct str name);

// The default for runs that name no base; empty if the project has had no baseline run.
struct str project_base(struct db *db, struct arena *arena, int64_t project);
// Empty texts change nothing, and the base is set only once.
void project_note(struct db *db, int64_t project, struct str base, struct str repository_url);
// Notes the code at which a race was last accepted.
void project_note_accepted(struct db *db, int64_t project, int64_t tree);
