// Sends webhooks. Each is delivered at least once, and a project's go out in order.
#pragma once

#include "server/store/store.h"

// Tries each project's next delivery if it is due. A receiver's failure is recorded for a retry;
// only the store's is an error.
MUST_USE bool announce_due_runs(struct store *store, struct str base_url, struct error *err);
