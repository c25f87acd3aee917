// Follows a site into a run's code, and moves its anchor there.
#pragma once

#include "server/judge/move_targets.h"
#include "server/judge/reported.h"
#include "server/races/graph.h"
#include "server/source/code.h"

// Finds the anchor in the run's version of the site's own file, once. True if it is there; then
// `anchor_match` and `matched_in` say where.
bool site_locate(struct code *code, struct site *site);
// The definition that it matched in; zeroed if it is in none, or the source is not at hand.
struct definition site_matched_definition(struct code *code, const struct site *site);
// Whether the site's code has left its file, as far as that can be told.
bool site_is_lost(struct code *code, struct site *site);
// Finds a lost site in the one of `targets` that fits it best, if any does.
bool site_follow(struct code *code, struct site *site, struct move_targets *targets);
// Whether the line where it matched has gained names, as when a fix wraps the access in a call.
bool site_has_grown(struct code *code, const struct site *site);
// Makes the anchor anew where it matched. `line` is the one of those lines to show, or 0.
void site_refresh(struct code *code, struct site *site, uint32_t line);
// Makes the anchor from `access`, or if that is NULL from the site's line in `file`, if its source
// is at hand.
void site_anchor(struct code *code, struct site *site, const struct tree_file *file,
                 const struct access *access);
// ThreadSanitizer's lines for a site that has been located, in the code where it matched.
struct reported site_reported_lines(struct code *code, const struct site *site);
