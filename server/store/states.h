// The table site_state: all of a site's state and its part, but for whether it is accepted.
#pragma once

#include "server/database/db.h"
#include "server/races/graph.h"

void site_state_load(struct db *db, struct arena *arena, struct site *site);
void site_state_save(struct db *db, struct site *site);
