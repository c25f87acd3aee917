// What the ways of matching share: their result, and what they ask of an observed site.
#pragma once

#include "common/digest.h"
#include "server/judge/finding.h"
#include "server/judge/follow.h"

struct match;
typedef VEC(struct match *) match_vec;

struct match {
    site_vec sites; // Several where an edit joined lines, or deadlocks share an observed site.
    site_vec by_reported_line; // Those of them that are not yet at this access.
    enum match_method method;
    bool is_remembered; // The store already has this observed site for these sites.
    bool is_same_line;  // By function alone, but at the very line that the site has.
    // The observed sites of one function's name, if which of them is which site was a guess.
    const match_vec *rivals;
};

// Adds what only the source tells: where a function without lines begins.
void observed_sites_complete(struct code *code, const observed_vec *observed_sites);

// Whether the observed site is a line in a known version of a file, and that line's key for
// BY_POSITION.
bool observed_is_in_file(const struct observed_site *observed);
struct digest position_key(const struct observed_site *observed);
// Whether the observed site can have an anchor on its own line.
bool observed_has_source(struct code *code, const struct observed_site *observed);
// Whether the two are of one kind. A reported line can only be a site that is not at its access.
bool site_may_stand_for(const struct site *site, const struct observed_site *observed);
// The same, and both have a line or neither has.
bool site_is_alike(const struct site *site, const struct observed_site *observed);
