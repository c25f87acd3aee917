// One OCaml access can stand at the caller's line in one build and at the callee's in another.
#pragma once

#include "server/races/match.h"

// The site that the place is in a build that inlines otherwise, or NULL. Never one that is taken.
struct site *inlining_match(struct book *book, struct code *code, const struct findings *findings,
                            const struct place *place);
