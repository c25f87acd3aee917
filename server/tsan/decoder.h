// A log as it is on disk to UTF-8 text, as a stream: gzip, zstd and zip are decompressed, UTF-16 is
// converted and a byte order mark is dropped. All is told from the bytes, and never from a name.
#pragma once

#include "server/tsan/encoding.h"

struct decoder *decoder_create(struct text_sink sink);
// Accepts a pointer to NULL.
void decoder_release(struct decoder **decoder);

// A damaged or unknown archive is ERR_INVALID. More than LOG_MAX_BYTES from all the files that
// one decoder takes is ERR_TOO_LARGE.
MUST_USE bool decoder_feed(struct decoder *decoder, struct str bytes, struct error *err);
// Ends one file. The decoder is then ready for the next.
MUST_USE bool decoder_end(struct decoder *decoder, struct error *err);
size_t decoder_memory_bytes(const struct decoder *decoder);

// False, with the error that names the limit, if a run's logs cannot be that long.
MUST_USE bool log_size_check(uint64_t bytes, struct error *err);
