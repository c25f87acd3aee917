// Matches by unit and function, for the observed sites that no anchor can tell.
#pragma once

#include "server/judge/match.h"

// Fills those of `matches` that are still empty, where it can.
void match_by_function(struct race_graph *graph, struct code *code,
                       const observed_vec *observed_sites, struct match *matches, bool is_strict);
