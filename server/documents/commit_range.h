// The commits between which a race came. For this module only.
#pragma once

#include "server/documents/view.h"

// {"showed", "lacked"}, or JSON's null if no run of a commit has shown the race. For a race that
// has regressed, they are those of its last return.
json_t *commit_range_document(struct view *view, struct arena *arena, int64_t race);
