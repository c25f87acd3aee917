#include "common/compression.h"

#include <stdlib.h>
#include <zstd.h>
#include <zstd_errors.h>

enum {
    QUICK_LEVEL = 1,
    TIGHT_LEVEL = 5,
    STREAM_TABLE_BITS = 15,
    STEP_BYTES = 32 << 10,
    WHOLE_MAX_BYTES = 64 << 20,
    WINDOW_MAX_BITS = 25, // A frame chooses its window, and the decompressor must hold it.
};

struct compressor {
    ZSTD_CCtx *context;
};

struct decompressor {
    ZSTD_DCtx *context;
    bool is_at_end;
};

// In compression, only memory can run out.
static size_t succeeded(size_t result) {
    if (ZSTD_isError(result))
        allocated(NULL);
    return result;
}

struct compressor *compressor_create(void) {
    struct compressor *compressor = allocated(malloc(sizeof(*compressor)));
    compressor->context = allocated(ZSTD_createCCtx());
    ZSTD_CCtx_setParameter(compressor->context, ZSTD_c_compressionLevel, QUICK_LEVEL);
    return compressor;
}

struct compressor *compressor_create_stream(enum compression_effort effort) {
    struct compressor *compressor = compressor_create();
    if (effort == COMPRESS_TIGHTLY)
        ZSTD_CCtx_setParameter(compressor->context, ZSTD_c_compressionLevel, TIGHT_LEVEL);
    ZSTD_CCtx_setParameter(compressor->context, ZSTD_c_checksumFlag, 1);
    // Reports are few long matches, so a small table finds as much and is quicker to clear.
    ZSTD_CCtx_setParameter(compressor->context, ZSTD_c_hashLog, STREAM_TABLE_BITS);
    return compressor;
}

void compressor_release(struct compressor **compressor) {
    if (*compressor)
        ZSTD_freeCCtx((*compressor)->context);
    free(*compressor);
    *compressor = NULL;
}

void compressor_set_model(struct compressor *compressor, struct str model) {
    succeeded(ZSTD_CCtx_loadDictionary(compressor->context, model.ptr, model.len));
}

void compressor_add(struct compressor *compressor, struct str part, bool is_last,
                    struct buffer *out) {
    ZSTD_inBuffer in = {part.ptr, part.len, 0};
    size_t pending = 0;
    do {
        ZSTD_outBuffer step = {buffer_reserve(out, STEP_BYTES), STEP_BYTES, 0};
        pending = succeeded(ZSTD_compressStream2(compressor->context, &step, &in,
                                                 is_last ? ZSTD_e_end : ZSTD_e_continue));
        buffer_resize(out, out->len + step.pos);
    } while (in.pos < in.size || (is_last && pending > 0));
}

size_t compressor_memory_bytes(const struct compressor *compressor) {
    return compressor ? ZSTD_sizeof_CCtx(compressor->context) : 0;
}

bool decompress_whole(struct arena *arena, struct str compressed, struct str model,
                      struct str *text) {
    unsigned long long size = ZSTD_getFrameContentSize(compressed.ptr, compressed.len);
    if (size > WHOLE_MAX_BYTES)
        return false;
    char *bytes = arena_alloc(arena, size + 1, 1);
    *text = (struct str){bytes, size};
    return decompress_into(bytes, size, compressed, model);
}

bool decompress_into(char *bytes, size_t size, struct str compressed, struct str model) {
    SCOPED(decompressor_release) struct decompressor *decompressor = decompressor_create();
    return ZSTD_decompress_usingDict(decompressor->context, bytes, size, compressed.ptr,
                                     compressed.len, model.ptr, model.len) == size;
}

struct decompressor *decompressor_create(void) {
    struct decompressor *decompressor = allocated(calloc(1, sizeof(*decompressor)));
    decompressor->context = allocated(ZSTD_createDCtx());
    ZSTD_DCtx_setParameter(decompressor->context, ZSTD_d_windowLogMax, WINDOW_MAX_BITS);
    return decompressor;
}

void decompressor_release(struct decompressor **decompressor) {
    if (*decompressor)
        ZSTD_freeDCtx((*decompressor)->context);
    free(*decompressor);
    *decompressor = NULL;
}

bool decompressor_read(struct decompressor *decompressor, struct str *compressed, char *bytes,
                       size_t room, size_t *len, struct error *err) {
    *len = 0;
    // zstd would begin the next frame, and then miss it.
    if (decompressor->is_at_end && compressed->len == 0)
        return true;
    ZSTD_inBuffer in = {compressed->ptr, compressed->len, 0};
    ZSTD_outBuffer out = {.size = room};
    out.dst = bytes;
    size_t wanted = ZSTD_decompressStream(decompressor->context, &out, &in);
    if (ZSTD_getErrorCode(wanted) == ZSTD_error_frameParameter_windowTooLarge)
        return error_set(err, ERR_TOO_LARGE,
                         "the limit for a zstd window is %d MiB; compress it without --long or "
                         "--ultra",
                         1 << (WINDOW_MAX_BITS - 20));
    if (ZSTD_isError(wanted))
        return error_set(err, ERR_INVALID, "its zstd data is damaged (%s)",
                         ZSTD_getErrorName(wanted));
    decompressor->is_at_end = wanted == 0;
    *compressed = str_slice(*compressed, in.pos, compressed->len);
    *len = out.pos;
    return true;
}

bool decompressor_is_at_end(const struct decompressor *decompressor) {
    return decompressor->is_at_end;
}

size_t decompressor_memory_bytes(const struct decompressor *decompressor) {
    return decompressor ? ZSTD_sizeof_DCtx(decompressor->context) : 0;
}
