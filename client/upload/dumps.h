// A run's dumps as its envelope has them.
#pragma once

#include "client/run.h"

// As many as fit an envelope. NULL if the run has none.
json_t *dumps_json(const struct run *run);
