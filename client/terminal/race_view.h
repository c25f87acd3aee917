// Races for people: one line each, or one race with all that is known of it.
#pragma once

#include "client/context/blame.h"
#include "client/race_list.h"

// "new race 12: Cache.store and Cache.find". `standing` may be empty.
void race_view_print_heading(struct terminal *out, enum style style, const char *standing,
                             const json_t *race);
// Its first sites, as "lib/cache.ml:9, lib/cache.ml:14".
void race_view_print_places(struct terminal *out, const json_t *race);
void race_view_print_table(struct terminal *out, const struct race_list *list);
void race_view_print_details(struct terminal *out, struct blamer *blamer, const json_t *race);
