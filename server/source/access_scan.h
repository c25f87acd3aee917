// Lists a source file's accesses.
#pragma once

#include "server/source/access.h"

// Scans the file once, into `arena`, which must outlive it.
const struct accesses *accesses_of(struct arena *arena, struct source *source);
// The key that an access to `path` would have.
struct str access_key_of(struct arena *arena, const struct source *source, struct span path);
