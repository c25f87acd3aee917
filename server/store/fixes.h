// What the runs say about fixes: where a race showed, and which races have one.
#pragma once

#include "server/races/state.h"
#include "server/store/runs.h"

// The last few different commits that showed the race, the newest first.
run_code_vec race_recent_codes(struct db *db, struct arena *arena, int64_t race);
// Whether an unmodified checkout of the commit has shown the race, or that site of it.
bool race_showed_at(struct db *db, int64_t race, struct str commit);
bool site_showed_at(struct db *db, int64_t race, int64_t site, struct str commit);

// The races that have a fix, and the file in their stacks.
id_vec races_with_fix_in(struct db *db, struct arena *arena, int64_t project, struct str path);
// Those whose fix is in a phase up to `last`.
id_vec races_with_fix(struct db *db, struct arena *arena, int64_t project, enum fix_phase last);
