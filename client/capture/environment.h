// The environment of the test command.
#pragma once

#include "common/arena.h"

// `base` with what capturing into `folder` needs. Both environments end with a NULL.
char **environment_for_capture(struct arena *arena, char *const *base, struct str folder);
