// What keeps each table from growing for ever. A test fails for a table that is not listed here.
#pragma once

#include <stddef.h>

enum table_bound {
    BOUND_BY_USERS,     // It grows only with what people set up.
    BOUND_BY_ITSELF,    // What adds a row also removes the old ones.
    BOUND_BY_PARENT,    // Its rows go by ON DELETE CASCADE.
    BOUND_BY_RETENTION, // retention.h, content_sweep.h or old_runs.h has a step for it.
    BOUND_BY_REMOVAL,   // Its `removal` runs with each batch of old runs.
};

struct table {
    const char *name;
    enum table_bound bound;
    // The ids of what goes are in the temporary tables old_run and old_race.
    const char *removal;
};

// Children come before their parents. The last has no name.
extern const struct table tables[];
