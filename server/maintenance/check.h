// Verifies a data folder, whether or not a server is using it. It changes no data.
#pragma once

#include "common/arena.h"
#include "common/error.h"

// Adds a sentence to `problems` for each fault. False if the check itself could not go on.
MUST_USE bool check_folder(struct arena *arena, const char *folder, str_vec *problems,
                           struct error *err);
