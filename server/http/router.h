// From a request's method and target to its route and parameters.
#pragma once

#include "server/http/exchange.h"

// Fills the exchange's route, path, query and project name.
MUST_USE bool router_find(struct exchange *exchange, struct error *err);
// A project's, a token's or a person's name: 1 to 255 bytes of UTF-8 without control characters.
MUST_USE bool label_check(struct str label, const char *what, struct error *err);
