// What the HTTP server is started with.
#pragma once

#include "server/http/route.h"

struct http_settings {
    struct str public_url; // Without a slash at its end; empty if there is none. Borrowed.
    unsigned patience_s;   // How long a client may stall.
    const struct route *const *route_tables; // Ends with NULL.
};
