// One page of a project's races, filtered and in order.
#pragma once

#include "server/browse/search.h"

enum race_order { ORDER_LAST_SEEN, ORDER_FIRST_SEEN, ORDER_REPORTS };

// New, regressed and quiet races are open ones too.
enum list_state {
    LIST_ALL,
    LIST_OPEN,
    LIST_NEW, // Not accepted.
    LIST_REGRESSED,
    LIST_QUIET,
    LIST_FIXED,
    LIST_IGNORED,
    LIST_STATE_COUNT,
};

// An empty text admits all.
struct race_filter {
    enum list_state state;
    struct str kind, branch, suite;
    struct search_terms terms;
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

struct race_counts {
    int64_t of[LIST_STATE_COUNT];
};

// How many races the filter would admit with each state in place of its own, on all pages.
struct race_counts browse_race_counts(struct db *db, struct arena *arena, int64_t project,
                                      const struct race_filter *filter);
