// How a stored race can be split (races/split.h). It only reads.
#pragma once

#include "server/database/db.h"
#include "server/races/graph.h"

// As split_leaving_parts, but empty if one of them is no longer merged into the site's race.
id_vec site_leaving_parts(struct db *db, struct arena *arena, const struct site *site);
// The rows of the race's sites that can be split off.
id_vec race_splittable_sites(struct db *db, struct arena *arena, int64_t project, int64_t row);
