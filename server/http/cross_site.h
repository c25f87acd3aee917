// Keeps other sites' pages from using a visitor's browser against the server.
#pragma once

#include "server/http/exchange.h"

// Refuses a request that a browser made for another site, but for following a link. Programs such
// as curl send neither Origin nor Sec-Fetch-Site, and pass.
MUST_USE bool origin_check(const struct exchange *exchange, struct error *err);
// Refuses a host name that someone else may have pointed at this server (DNS rebinding), after
// which a browser would see that site and the server as one origin.
MUST_USE bool origin_check_host(const struct exchange *exchange, struct error *err);
// Whether the browser reached the server through TLS, which ends at a proxy.
bool origin_is_https(const struct exchange *exchange);
