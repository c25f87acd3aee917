// Loads a project's sites, pairs and races into a graph (races/graph.h), and saves what changed.
#pragma once

#include "server/database/db.h"
#include "server/races/graph.h"

// The graph lives in `arena` and borrows `db`. `base` is the branch whose showings it reads.
struct race_graph *graph_open(struct db *db, struct arena *arena, int64_t project, struct str base);

// Each is NULL if there is no such row. The race is opened.
struct race *graph_load_race(struct race_graph *graph, int64_t id);
struct pair *graph_load_pair(struct race_graph *graph, int64_t id);

struct graph_saving {
    int64_t project;
    int64_t run;     // The one that showed the `added_reports`; 0 for none.
    struct str base; // The branch of the showings.
};

// Gives new races, sites and pairs their ids, writes all that is marked as changed, and clears
// those marks.
void graph_save(struct db *db, struct race_graph *graph, const struct graph_saving *saving);
// Notes that the observed site of this key (judge/match.h) is the site.
void site_remember_position(struct db *db, struct str position_key, int64_t site);
bool site_path_is_stored(struct db *db, int64_t project, struct str path);
