// The upper part of format 2, which a reviewer reads. It alone says what is known.
#pragma once

#include "server/baseline_file/format.h"

// Zeroed but for the arena.
struct blocks {
    struct arena *arena;
    struct map sites;   // By race and caption.
    struct map reasons; // By race.
};

// Takes a line that starts with a race's id.
MUST_USE bool blocks_read_line(struct blocks *blocks, struct str line, size_t number,
                               struct error *err);
// Gives the site of an anchor its state, days and reasons. False if no block lists it.
bool blocks_decide(struct blocks *blocks, struct str race, struct site *site);
// Warns of the sites that blocks_decide was never asked about.
void blocks_warn_of_unused(const struct blocks *blocks, str_vec *warnings);
