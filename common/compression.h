// Compression with zstd. A compressor or decompressor belongs to one thread at a time.
#pragma once

#include "common/arena.h"
#include "common/buffer.h"
#include "common/error.h"

enum compression_effort { COMPRESS_QUICKLY, COMPRESS_TIGHTLY };

// For one whole text after another.
struct compressor *compressor_create(void);
// For one text that comes in parts. Its frame has a checksum.
struct compressor *compressor_create_stream(enum compression_effort effort);
// Accepts a pointer to NULL, as does decompressor_release.
void compressor_release(struct compressor **compressor);
// Later texts refer to `model` for what they share with it, and cannot be decompressed without it.
// Call it at most once. The model is copied, and must not begin like a zstd dictionary.
void compressor_set_model(struct compressor *compressor, struct str model);
// Adds to `out`. After the last part, `out` has been given one whole frame.
void compressor_add(struct compressor *compressor, struct str part, bool is_last,
                    struct buffer *out);
// Accepts NULL, as does decompressor_memory_bytes.
size_t compressor_memory_bytes(const struct compressor *compressor);

// Decompresses a text that was compressed in one part. `model` is empty if it had none. False if
// the frame is damaged. `*text` lives in `arena` and is followed by a NUL.
MUST_USE bool decompress_whole(struct arena *arena, struct str compressed, struct str model,
                               struct str *text);

// The same for frames that do not state their size, and fill exactly `size` bytes.
MUST_USE bool decompress_into(char *bytes, size_t size, struct str compressed, struct str model);

// For frames that come in parts, from anyone.
struct decompressor *decompressor_create(void);
void decompressor_release(struct decompressor **decompressor);
// Takes from the front of `*compressed`, fills up to `room` bytes and sets `*len`. If it fills them
// all, more may follow without more input. Fails with ERR_INVALID or ERR_TOO_LARGE.
MUST_USE bool decompressor_read(struct decompressor *decompressor, struct str *compressed,
                                char *bytes, size_t room, size_t *len, struct error *err);
// Whether the last read gave the end of a frame.
bool decompressor_is_at_end(const struct decompressor *decompressor);
size_t decompressor_memory_bytes(const struct decompressor *decompressor);
