// What a race is called. The race is open (graph.h) and has a site.
#pragma once

#include "common/digest.h"
#include "server/races/graph.h"

enum { RACE_NAME_LEN = 8 };

// "s.count: Stats.record writes, Stats.count reads", or where no site's data is known
// "Shop.Cache.lookup races with Shop.Cache.store".
struct str race_title(struct arena *arena, const struct race *race);
// For a race whose title another has too: "..., at lib/stats.ml:6 and lib/stats.ml:9".
#define TITLE_PLACES_START ", at "
struct str race_title_with_places(struct arena *arena, const struct race *race);
// Sets `has_namesake` of the graph's races whose sites are at hand.
void races_find_namesakes(const struct race_graph *graph);
// What a search looks through: its id, `title`, functions, libraries, files and data.
struct str race_search_text(struct arena *arena, const struct race *race, struct str title);
// An id made from its code, so that a race has the same one in every fresh data folder. Count
// `attempt` up from 0 until the id is free.
struct str race_propose_name(struct arena *arena, const struct race *race, unsigned attempt);
