// Which projects anyone may read.
#pragma once

#include "server/database/db.h"

bool settings_is_public(struct db *db, int64_t project);
void settings_set_public(struct db *db, int64_t project, bool is_public);
id_vec settings_public_projects(struct db *db, struct arena *arena);
