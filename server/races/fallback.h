// Matches by unit and function, for the places that no anchor can tell.
#pragma once

#include "server/races/match.h"

// Fills those of `matches` that are still empty, where it can.
void fallback_match(struct book *book, struct code *code, const struct findings *findings,
                    struct match *matches, bool is_strict);
