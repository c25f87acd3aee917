// Divides a race's sites and pairs between it and another race. No state changes.
// The race must have its members.
#pragma once

#include "server/races/graph.h"

// The races that were merged into the site's, and that leave so that the site's own stands alone
// again; the oldest first. Empty if nothing was merged.
id_vec split_leaving_parts(struct arena *arena, const struct site *site);

// Both are false if one of the two would have no reports; then the graph must not be saved.
// `heir` is the first of `parts`, and has no members.
bool split_parts(struct race_graph *graph, struct race *race, const id_vec *parts,
                 struct race *heir);
// Moves the site, the pairs that it is in and, for a deadlock, their other sites.
bool split_site(struct race_graph *graph, struct site *site, struct race *heir);

// What those two would give, without changing anything.
bool split_parts_is_possible(const struct race *race, const id_vec *parts);
bool split_site_is_possible(const struct site *site);
