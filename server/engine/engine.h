// What a running server shares between its requests. Safe on any thread.
#pragma once

#include "server/store/store.h"

struct engine {
    struct store *store;
    struct symbolizer *symbolizer; // engine/symbolize.h
    struct uploads *uploads;       // engine/uploads.h: conversations that are under way.
};
