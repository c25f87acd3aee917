// The trigram index over the races' texts. It may lag behind: a search reads the rest itself.
#pragma once

#include "server/database/db.h"

// Indexes the races that have been added since. Call inside a write transaction.
void search_index_catch_up(struct db *db);
