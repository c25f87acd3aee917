// From a request's method and target to its route and parameters.
#pragma once

#include "server/http/exchange.h"

// Fills the exchange's route, path, query and project name.
MUST_USE bool router_find(struct exchange *exchange, struct error *err);
// A project's, a token's or a person's name: a label that is not empty, and has no control
// character beyond ASCII either.
MUST_USE bool name_check(const char *what, struct str name, struct error *err);
