// A race as the store has it now, or as one run showed it. For this module only.
#pragma once

#include "server/browse/races.h"
#include "server/documents/sample.h"

struct viewed_race {
    struct shown_race row;
    shown_site_vec sites;
    // The rest is set by race_in_run.
    struct viewed_run *run;
    shown_hit_vec hits;
    const struct shown_hit *deciding; // The hit that gave the race its status.
};

// Every result lives in `arena`. `race` may be a merged one.
struct viewed_race race_load(struct view *view, struct arena *arena, int64_t race);
// `hits` are the run's hits of the race: at least one.
void race_in_run(struct view *view, struct arena *arena, struct viewed_race *race, int64_t run,
                 shown_hit_vec hits);
// Gives the sites the functions, files and lines that they had in the run.
void race_locate_sites(struct view *view, struct arena *arena, struct viewed_race *race);

// The hit's own report, or else its pair's. NULL if retention has taken both.
const struct sample *hit_sample(struct view *view, struct arena *arena,
                                const struct shown_hit *hit);
// Adds the hit's "status", "why", "reason", "rule" and deciding "site" to `object`, and gives it.
json_t *hit_explain(struct arena *arena, const struct viewed_race *race,
                    const struct shown_hit *hit, json_t *object);

// "lib/cache.ml:9", or the function where there is no file.
struct str site_label(struct arena *arena, const struct shown_site *site);
// Those of its run, if it has one.
json_t *race_tests_document(struct view *view, struct arena *arena, const struct viewed_race *race);
json_t *race_document(struct view *view, struct arena *arena, const struct viewed_race *race);
