// Which of a baseline file's sites and the store's are the same, in the code of one checkout.
#pragma once

#include "server/baseline_file/format.h"
#include "server/judge/follow.h"

struct placed_site {
    struct site *site; // As its graph has it.
    struct site now;   // A copy, moved to the checkout.
    bool is_gone;      // Its code has left, or that of another site of its deadlock.
    // For one of the store's, the file's; for one of the file's, the store's.
    struct placed_site *twin;
    struct placed_site *same_as; // An earlier one of the file's, which a merge has repeated.
};

typedef VEC(struct placed_site *) placed_vec;

struct twins {
    placed_vec listed, stored; // The stored ones by their rows.
    struct map by_site;
};

// Loads the races of `store` that can be the file's, besides those that it has loaded already.
struct twins twins_find(struct code *code, struct baseline_file *file, struct race_graph *store);
struct placed_site *twins_place_of(const struct twins *twins, const struct site *site);
// The rows of the store's races that have a twin of one of the file race's sites.
id_vec twins_races_of(struct arena *arena, const struct twins *twins, const struct race *listed);
