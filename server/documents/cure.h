// The usual cure for a race, told from what it touches.
#pragma once

#include "common/json.h"

// Two lines for a report's document, or NULL if it is not one of the usual cases.
const char *cure_for(const json_t *report);
