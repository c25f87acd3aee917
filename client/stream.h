// Files of any size, a piece at a time.
#pragma once

#include "common/error.h"
#include "common/str.h"

enum { STREAM_PIECE_BYTES = 64 << 10 };

struct stream {
    int fd;           // Borrowed.
    const char *name; // For errors.
    bool has_failed;
    char room[STREAM_PIECE_BYTES];
};

// False at the end, and on a failure, which sets `has_failed` and fills `err`.
bool stream_next(struct stream *stream, struct str *piece, struct error *err);
// Writes the rest of the stream to the file at `path`, opened with `flags` as well as for writing.
// More than `max_bytes` is ERR_TOO_LARGE.
MUST_USE bool stream_save(struct stream *stream, const char *path, int flags, uint64_t max_bytes,
                          struct error *err);

// TMPDIR, or else /tmp.
const char *temporary_folder(void);
// A file with no name, in `folder` or, if that cannot be written, in memory. -1 on failure.
int spool_create(const char *folder, struct error *err);
