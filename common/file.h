// Whole files and folders. Every error names the path.
#pragma once

#include "common/arena.h"
#include "common/error.h"

#include <sys/types.h>

// A guard for SCOPED. Accepts a pointer to -1.
void fd_release(int *fd);
// Writes all of `bytes`. `name` is for the error.
MUST_USE bool fd_write(int fd, struct str bytes, const char *name, struct error *err);

// `*text` lives in `arena` and is followed by a NUL. A longer file is ERR_TOO_LARGE.
MUST_USE bool file_read(struct arena *arena, const char *path, size_t max_bytes, struct str *text,
                        struct error *err);
// Replaces the file in one step: a reader or a crash sees all of the old or all of the new.
MUST_USE bool file_replace(const char *path, struct str bytes, mode_t mode, struct error *err);

// Creates `path` and its parents where they are missing.
MUST_USE bool folder_create(const char *path, mode_t mode, struct error *err);
// Adds the names in the folder, but for "." and "..". Each is followed by a NUL.
MUST_USE bool folder_list(struct arena *arena, const char *path, str_vec *names, struct error *err);
// Removes `path` and all below it without following links. A missing path is no error.
MUST_USE bool folder_remove(const char *path, struct error *err);
