// What a stored run says about fixes: that it has a copy of one, or shows a fixed race.
#pragma once

#include "server/ingest/lifecycle.h"

// `shown` has the sites that the run showed. True if the race has regressed on the baseline.
bool fixes_note_shown(const struct lifecycle *lifecycle, struct race *race,
                      const struct map *shown);
void fixes_find_copies(const struct lifecycle *lifecycle, const struct run_code *run);
