// What the store keeps of a baseline file that it mirrors (triage/mirror.h).
#pragma once

#include "server/database/db.h"
#include "server/races/evidence.h"

// The races that have a site which the file had when it was last mirrored.
id_vec races_mirrored(struct db *db, struct arena *arena, int64_t project);
bool site_is_mirrored(struct db *db, int64_t site);
void site_set_mirrored(struct db *db, int64_t site, bool is_mirrored);
// Its programs and files, and its rate if that is lower than any so far.
void race_take_evidence(struct db *db, int64_t project, int64_t race,
                        const struct evidence *evidence);
// The old id goes on leading to the race. `name` is free, or of a race that was merged into it.
void race_rename(struct db *db, int64_t race, struct str name);
// Deletes a race that only the file has told of.
void race_delete_unseen(struct db *db, int64_t race);
