// Compression with zstd. A packer or unpacker belongs to one thread at a time.
#pragma once

#include "common/arena.h"
#include "common/buffer.h"
#include "common/error.h"

enum packing_effort { PACK_QUICKLY, PACK_TIGHTLY };

// For one whole text after another.
struct packer *packer_create(void);
// For one text that comes in parts. Its frame has a checksum.
struct packer *packer_create_stream(enum packing_effort effort);
// Accepts a pointer to NULL, as does unpacker_release.
void packer_release(struct packer **packer);
// Later texts refer to `model` for what they share with it, and cannot be unpacked without it.
// Call it at most once. The model is copied, and must not begin like a zstd dictionary.
void packer_set_model(struct packer *packer, struct str model);
// Adds to `out`. After the last part, `out` has been given one whole frame.
void packer_add(struct packer *packer, struct str part, bool is_last, struct buffer *out);
// Accepts NULL, as does unpacker_memory_bytes.
size_t packer_memory_bytes(const struct packer *packer);

// Unpacks a text that was packed in one part. `model` is empty if it had none. False if the frame
// is damaged. `*text` lives in `arena` and is followed by a NUL.
MUST_USE bool unpack_whole(struct arena *arena, struct str packed, struct str model,
                           struct str *text);

// The same for frames that do not state their size, and fill exactly `size` bytes.
MUST_USE bool unpack_into(char *bytes, size_t size, struct str packed, struct str model);

// For frames that come in parts, from anyone.
struct unpacker *unpacker_create(void);
void unpacker_release(struct unpacker **unpacker);
// Takes from the front of `*packed`, fills up to `room` bytes and sets `*len`. If it fills them
// all, more may follow without more input. Fails with ERR_INVALID or ERR_TOO_LARGE.
MUST_USE bool unpacker_read(struct unpacker *unpacker, struct str *packed, char *bytes, size_t room,
                            size_t *len, struct error *err);
// Whether the last read gave the end of a frame.
bool unpacker_is_at_end(const struct unpacker *unpacker);
size_t unpacker_memory_bytes(const struct unpacker *unpacker);
