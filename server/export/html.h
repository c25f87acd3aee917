// The web view as one file that needs no server and no network.
#pragma once

#include "common/json.h"

// Appends a read-only page that shows `documents`, an object whose keys are API paths below one
// project, without a query:
//
//   "runs/RUN"     that run, as `?format=summary` answers
//   "races/RACE"   a race of that run with its details, as `?run=RUN` answers
//
// A race that is left out is listed without a link. The page opens at `start_route`, the part of an
// address after "#", such as "/projects/owner%2Frepo/runs/RUN".
void export_html(struct buffer *out, const json_t *documents, struct str start_route);
