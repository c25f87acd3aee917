// Who last changed the lines of a race's sites, as a remark below its report.
#pragma once

#include "client/context/blame.h"
#include "client/terminal/report_view.h"

// For the report's accesses, and with a `run` for the race's other sites in that run too.
void blame_view_print(struct blamer *blamer, const struct report_view *view, const json_t *race,
                      const json_t *run);
