// The site of each of a sample's stacks, as it was judged. Pages and exports show this, so that
// they agree with the verdict whatever the rules have since become.
#pragma once

#include "server/database/db.h"
#include "server/source/spelling.h"

// How the site relates to its frame. The numbers are stored.
enum placement {
    PLACED_IN_FRAME,
    PLACED_IN_INLINED,     // In a function of the project's that was inlined into the frame.
    PLACED_IN_TAIL_CALLEE, // In one that the frame called, and that has left no frame.
    PLACED_AT_SPAWN,       // Where the frame's domain was spawned.
    PLACED_IN_COLLECTOR,   // The frame is the garbage collector's.
};

struct sample_site {
    uint32_t section, frame;
    int64_t site;
    enum placement placement;
    struct str function;  // Stable (symbols/name.h).
    struct str path;      // Empty outside the project.
    struct extent extent; // Only its line is known where the columns are 0.
    bool is_approximate;
    struct str expression, data;
    struct str inlined_symbol; // Of the library's function that was inlined at the site, if any.
};

typedef VEC(struct sample_site) sample_site_vec;

// Call once the sample is stored.
void sample_site_add(struct db *db, int64_t sample, const struct sample_site *site);
// None for a sample that an older release stored.
sample_site_vec sample_sites_get(struct db *db, struct arena *arena, int64_t sample);
