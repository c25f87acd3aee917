// A server's work in the background: expiring ignores, indexing races, retention and webhooks.
#pragma once

#include "server/engine.h"

// Starts its threads, which log their failures. `base_url` starts the links in webhooks. It and the
// engine must outlive the result.
struct upkeep *upkeep_create(struct engine *engine, struct str base_url);
// Finishes the work in hand. Accepts a pointer to NULL.
void upkeep_release(struct upkeep **upkeep);
