// Counts the baseline runs that miss a race after a change (races/absence.h), until it is fixed.
#pragma once

#include "server/ingest/lifecycle.h"

// Each is for a baseline run. The first comes before anchors move to its code.
void misses_note_changes(const struct lifecycle *lifecycle);
void misses_note_shown(const struct lifecycle *lifecycle, struct race *race);
// The run is complete and stored. `programs` is its column of that name.
void misses_count(const struct lifecycle *lifecycle, struct str programs);
