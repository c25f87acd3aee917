// Who last changed the lines of a race's sites, as a remark below its report.
#pragma once

#include "client/context/blame.h"
#include "client/terminal/report_view.h"

// Adds the lines that blame_view_print will ask about first. They borrow from `race`.
void blame_view_list(struct arena *arena, const json_t *race, blame_place_vec *places);
// For the report's accesses, and with a `run` for the race's other sites in that run too.
void blame_view_print(struct blamer *blamer, const struct report_view *view, const json_t *race,
                      const json_t *run);
