// What the ways of matching share: their result, and what they ask of a place.
#pragma once

#include "common/digest.h"
#include "server/races/finding.h"
#include "server/races/follow.h"

struct match;
typedef VEC(struct match *) match_vec;

struct match {
    site_vec sites; // Several where an edit joined lines, or deadlocks share a place.
    enum rule rule;
    bool is_remembered; // The store already has this place for these sites.
    bool is_same_line;  // By function alone, but at the very line that the site has.
    // The places of one function's name, if which of them is which site was a guess.
    const match_vec *rivals;
};

// Adds what only the source tells: where a function without lines begins, and an inlined one's
// name.
void places_complete(struct code *code, const struct findings *findings);

// Whether the place is a line in a known version of a file, and that line's key for BY_PLACE.
bool place_is_in_file(const struct place *place);
struct digest place_key(const struct place *place);
// Whether the place can have an anchor on its own line.
bool place_has_source(struct code *code, const struct place *place);
// Whether the two are of one kind, and both have a line or neither has.
bool site_is_alike(const struct site *site, const struct place *place);
