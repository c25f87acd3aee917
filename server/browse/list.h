// One page of a project's races, filtered and in order.
#pragma once

#include "server/database/db.h"

enum race_order { ORDER_LAST_SEEN, ORDER_FIRST_SEEN, ORDER_REPORTS };

// An empty text admits all.
struct race_filter {
    struct str state; // A state, "new" (open and not accepted) or "quiet".
    struct str kind, branch, suite;
    str_vec words; // Each stands in the race's id, functions or files, in any case of letters.
    enum race_order order;
    int64_t below_rank; // The `next_rank` of the page before; INT64_MAX for the first.
    size_t limit;
};

struct race_page {
    id_vec races;
    int64_t next_rank; // 0 on the last page.
};

struct race_page browse_race_page(struct db *db, struct arena *arena, int64_t project,
                                  const struct race_filter *filter);
