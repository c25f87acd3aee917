// Each project's webhook, and the queue of runs that are still to be announced.
#pragma once

#include "server/store/db.h"

// Call in the run's transaction. Does nothing if the project has no webhook.
void webhook_enqueue(struct db *db, int64_t project, int64_t run);
