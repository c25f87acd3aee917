// What both programs do to a data folder. A user may name one that holds other things too.
#pragma once

#include "common/error.h"

// Creates the folder unless it is there. One that holds nothing of the user's ignores itself in
// git.
MUST_USE bool data_folder_create(const char *folder, struct error *err);
// The same, and its folder "state", in which the client remembers things.
MUST_USE bool data_folder_create_state(const char *folder, struct error *err);
