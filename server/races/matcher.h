// Finds which sites of a book the places of a run are.
#pragma once

#include "server/races/match.h"

// One match for each place, by its index. With `is_strict`, a place that has source is matched
// by anchors alone.
struct match *matches_find(struct book *book, struct code *code, const struct findings *findings,
                           bool is_strict);
