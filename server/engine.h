// What a running server shares between its requests. Safe on any thread.
#pragma once

#include "server/database/store.h"

struct engine {
    struct store *store;
    struct symbolizer *symbolizer; // symbolize/symbolizer.h
    struct upload_pool *pool;      // upload/pool.h: conversations that are under way.
};
