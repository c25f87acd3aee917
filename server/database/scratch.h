// Files in a data folder's tmp/, which last no longer than a request.
#pragma once

#include "common/arena.h"
#include "common/error.h"

// A new name, in `arena`. `folder` is the data folder.
const char *scratch_path(struct arena *arena, const char *folder);
// Appends `text` to a file without a name, which is opened first if `*fd` is -1.
MUST_USE bool scratch_append(const char *folder, int *fd, struct str text, struct error *err);
// Creates tmp/, and deletes what a server that died has left there. Others' files stay.
MUST_USE bool scratch_clear(const char *folder, struct error *err);
