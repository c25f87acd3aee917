// Applies events (races/state.h) to the graph, and sums up a race's sites. No I/O and no clock.
// Every race must have its members.
#pragma once

#include "server/races/graph.h"

// Each marks what it changes for saving, and is true if there was anything.
bool site_apply(struct site *site, const struct event *event);
bool sites_apply(const site_vec *sites, const struct event *event);
bool pair_apply(struct pair *pair, const struct event *event);
// To all of the race's sites and pairs.
bool race_apply(struct race *race, const struct event *event);
// Makes each pair ignored for as long as its sites are, after an event that changed only those.
void race_align_ignores(struct race *race, int64_t now);

bool race_has_accepted_site(const struct race *race);
// A site whose return after a fix was accepted loses only that. The others lose all.
bool race_unaccept(struct race *race);
// `reason` is that of the rule which ignores all of its reports, or NULL if none does.
void race_set_rule(struct race *race, const struct str *reason);
// The baseline has missed it since its code changed, or has shown it again.
void race_set_quiet(struct race *race, bool is_quiet);

typedef VEC(site_vec) site_groups;

// The race's sites, divided so that those of a group share one fix or have none.
site_groups race_sites_by_fix(struct arena *arena, const struct race *race);

enum race_state { RACE_OPEN, RACE_FIXED, RACE_IGNORED };

// What lists and pages say of a race. The gate never reads it.
struct race_summary {
    enum race_state state;
    bool is_accepted; // All of its sites are, and all that connects them.
    bool is_quiet, is_regressed;
    bool awaits_fix;
    struct str fixed_commit;
    struct ignore ignore; // The one that ends first. A rule's has only a reason.
};

// A race that was merged from several is open while any of them is.
struct race_summary race_summarize(const struct race *race);
const char *race_state_name(enum race_state state);
