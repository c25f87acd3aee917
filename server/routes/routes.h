// Every route that the server has.
#pragma once

#include "server/http/route.h"

// Ends with NULL.
extern const struct route *const route_tables[];
