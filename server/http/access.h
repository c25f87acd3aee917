// Whether the caller may do what it asks.
#pragma once

#include "server/http/exchange.h"

// Judges a routed request. Fills the exchange's caller, and the request's project and actor.
MUST_USE bool access_admit(struct exchange *exchange, struct error *err);
// A body can be long on its way. False if the project that admitted it has lost its name meanwhile.
MUST_USE bool access_confirm(const struct exchange *exchange, struct error *err);
