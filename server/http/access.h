// Who is calling, and whether they may.
#pragma once

#include "server/http/exchange.h"

#define SESSION_COOKIE "racebook_session"

// Judges a routed request. Fills the exchange's caller, and the request's project and actor.
MUST_USE bool access_admit(struct exchange *exchange, struct error *err);
// The value of the session cookie; empty without one.
struct str access_cookie(const struct exchange *exchange);
