// Finds which sites of a graph the observed sites of a run are.
#pragma once

#include "server/judge/match.h"

// One match for each observed site, by its index. With `is_strict`, an observed site that has
// source is matched by anchors alone.
struct match *matches_find(struct race_graph *graph, struct code *code,
                           const struct findings *findings, bool is_strict);
