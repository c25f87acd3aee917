// The HTTP server: a data folder's socket, and at most one TCP address. Safe on any thread.
#pragma once

#include "server/engine.h"
#include "server/http/settings.h"

// Starts serving the socket. Returns NULL and fills `err` on failure. The engine must outlive it.
struct http_server *http_server_create(struct engine *engine, struct http_settings settings,
                                       struct error *err);
// Also serves `address`, which is HOST:PORT, unless it has an address already.
MUST_USE bool http_server_listen(struct http_server *server, struct str address, struct error *err);
// Whether a proxy leads to it while it asks for no token.
bool http_server_is_exposed(struct http_server *server);
// Refuses new requests, finishes those in flight and stops. Accepts a pointer to NULL.
void http_server_release(struct http_server **server);
