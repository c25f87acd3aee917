// One OCaml access can stand at the caller's line in one build and at the callee's in another.
#pragma once

#include "server/judge/match.h"

// The site that the observed site is in a build that inlines otherwise, or NULL. Never one that is
// taken.
struct site *inlining_match(struct race_graph *graph, struct code *code,
                            const struct findings *findings, const struct observed_site *observed);
