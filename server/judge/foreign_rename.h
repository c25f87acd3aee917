// Whether a name that a site's own file does not declare has been renamed where it is declared.
#pragma once

#include "server/judge/follow.h"

// Of a larger change, the files are not read.
enum { FOREIGN_RENAME_MAX_FILES = 32 };

// `key` is that of the access that would be the site under the new name.
bool foreign_rename_holds(struct code *code, const struct site *site, struct str key);
