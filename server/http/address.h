// Where the HTTP server is reached. Safe on any thread.
#pragma once

#include "common/arena.h"

struct http_server;

// Empty until it listens. It lives as long as the server.
struct str http_server_url(struct http_server *server);
// What links start with when no request says better: the public URL, else the address that it
// listens on, else the folder's usual port.
struct str http_server_base_url(struct http_server *server, struct arena *arena);
