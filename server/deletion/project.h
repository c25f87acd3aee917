// Deletes a project with all that is stored for it.
#pragma once

#include "server/database/store.h"

struct deleted_project {
    int64_t runs, races, binaries, revoked_tokens;
};

// Tokens that were for it alone are revoked. A dry run only counts.
MUST_USE bool project_delete(struct store *store, int64_t project, bool is_dry_run,
                             struct deleted_project *deleted, struct error *err);

// A test fails for a table that is not listed here.
struct project_table {
    const char *name;
    const char *deletion; // Of the rows of the project ?1. NULL if no row is one project's.
};

// A table comes before those through which its rows are found. The last has no name.
extern const struct project_table project_tables[];
