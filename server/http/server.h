// The HTTP server: a data folder's socket, and at most one TCP address. Safe on any thread.
#pragma once

#include "server/engine/engine.h"

struct http_settings {
    struct str public_url; // Without a slash at its end; empty if there is none. Borrowed.
    unsigned patience_s;   // How long a client may stall.
};

// Starts serving the socket. Returns NULL and fills `err` on failure. The engine must outlive it.
struct http_server *http_server_create(struct engine *engine, struct http_settings settings,
                                       struct error *err);
// Also serves `address`, which is HOST:PORT, unless it has an address already.
MUST_USE bool http_server_listen(struct http_server *server, struct str address, struct error *err);
// Empty until it listens. It lives as long as the server.
struct str http_server_url(struct http_server *server);
// What links start with when no request says better: the public URL, else the address that it
// listens on, else the folder's usual port.
struct str http_server_base_url(struct http_server *server, struct arena *arena);
// Whether a proxy leads to it while it asks for no token.
bool http_server_is_exposed(struct http_server *server);
// Refuses new requests, finishes those in flight and stops. Accepts a pointer to NULL.
void http_server_release(struct http_server **server);
