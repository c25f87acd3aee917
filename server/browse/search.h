// What a person typed or pasted into a search, as terms that a race must all have.
#pragma once

#include "server/database/db.h"

// "lib/stats.ml:12". The race has a site there, or `word` is in its title.
struct search_place {
    struct str word, path;
    int64_t line;
};

struct search_terms {
    str_vec words; // Each stands in the race's text (races/title.h), in any case of letters.
    VEC(struct search_place) places;
};

// The id or the address of a merged race stands for its survivor. The result borrows `text`.
struct search_terms search_terms_read(struct db *db, struct arena *arena, int64_t project,
                                      struct str text);
bool search_place_passes(struct db *db, const struct search_place *place, int64_t race);
