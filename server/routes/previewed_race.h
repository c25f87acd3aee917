// The report that a preview's logs hold of one race, for `racebook verify`.
#pragma once

#include "server/http/route.h"
#include "server/upload/upload.h"

// If the request's body names a race that is among the preview's, adds it as a run would show it.
MUST_USE bool preview_add_race(struct request *request, struct upload *upload, json_t *preview,
                               struct error *err);
