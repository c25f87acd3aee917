// What the file system has at a path.
#pragma once

#include "common/arena.h"
#include "common/error.h"

#include <dirent.h>

// The folder in which the file at `path` would be created, by a name that is never empty.
const char *path_folder(struct arena *arena, struct str path);
// Whether `folder` has an entry called `name`.
bool path_has(struct str folder, const char *name);
// Renames a file, or copies it if `to` is on another file system.
MUST_USE bool path_move(const char *from, const char *to, struct error *err);
// Absolute and without links. Empty if it does not exist.
struct str path_resolve(struct arena *arena, const char *path);

// A guard for SCOPED. Accepts a pointer to NULL.
void dir_release(DIR **dir);
// A link is no folder.
bool dir_entry_is_folder(DIR *dir, const struct dirent *entry);
