// A stored run as the answer to a request, in the format that its `format` parameter names.
#pragma once

#include "server/http/route.h"

// For a route to call before it stores anything: an unknown format is ERR_INVALID.
MUST_USE bool run_format_check(const struct request *request, struct error *err);
// `run` is a row of the run table. Takes a read transaction of its own, so commit first.
MUST_USE bool reply_run(struct request *request, int64_t run, struct error *err);
