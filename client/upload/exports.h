// A stored run's results for programs: --json, the files that options name, and GitHub Actions'
// annotations and job summary. They pass through a temporary file, so their size costs no memory.
#pragma once

#include "client/session.h"

// Whether the files that the options name can be written.
MUST_USE bool exports_check(struct session *session, struct error *err);
// Removes those files, so that an earlier run's result is not taken for this one's.
void exports_remove(const struct session *session);
// Fetches them from the route `result_path`, using `folder` for the temporary file. Prints each
// failure, and returns the status of the first, or STATUS_OK.
int exports_write(struct session *session, struct str result_path, struct str folder);
