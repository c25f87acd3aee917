// Sends webhooks. Each is delivered at least once, and a project's go out in order.
#pragma once

#include "server/database/store.h"

// Tries each project's next delivery if it is due. A failed attempt is recorded for a retry; it is
// an error only if the queue cannot be read or written.
MUST_USE bool announce_due_runs(struct store *store, struct str base_url, struct error *err);
