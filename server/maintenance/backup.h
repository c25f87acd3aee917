// A consistent copy of a data folder, whether or not a server is using it.
#pragma once

#include "common/error.h"

// `destination` must be new or empty, and becomes a data folder. Its racebook.db appears last, so
// a backup that was interrupted cannot be taken for a whole one.
MUST_USE bool backup_write(const char *folder, const char *destination, struct error *err);
