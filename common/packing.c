#include "common/packing.h"

#include <stdlib.h>
#include <zstd.h>
#include <zstd_errors.h>

enum {
    QUICK_LEVEL = 1,
    TIGHT_LEVEL = 5,
    STREAM_TABLE_BITS = 15,
    STEP_BYTES = 32 << 10,
    WHOLE_MAX_BYTES = 64 << 20,
    WINDOW_MAX_BITS = 25, // A frame chooses its window, and the unpacker must hold it.
};

struct packer {
    ZSTD_CCtx *context;
};

struct unpacker {
    ZSTD_DCtx *context;
    bool is_at_end;
};

// In packing, only memory can run out.
static size_t succeeded(size_t result) {
    if (ZSTD_isError(result))
        allocated(NULL);
    return result;
}

struct packer *packer_create(void) {
    struct packer *packer = allocated(malloc(sizeof(*packer)));
    packer->context = allocated(ZSTD_createCCtx());
    ZSTD_CCtx_setParameter(packer->context, ZSTD_c_compressionLevel, QUICK_LEVEL);
    return packer;
}

struct packer *packer_create_stream(enum packing_effort effort) {
    struct packer *packer = packer_create();
    if (effort == PACK_TIGHTLY)
        ZSTD_CCtx_setParameter(packer->context, ZSTD_c_compressionLevel, TIGHT_LEVEL);
    ZSTD_CCtx_setParameter(packer->context, ZSTD_c_checksumFlag, 1);
    // Reports are few long matches, so a small table finds as much and is quicker to clear.
    ZSTD_CCtx_setParameter(packer->context, ZSTD_c_hashLog, STREAM_TABLE_BITS);
    return packer;
}

void packer_release(struct packer **packer) {
    if (*packer)
        ZSTD_freeCCtx((*packer)->context);
    free(*packer);
    *packer = NULL;
}

void packer_set_model(struct packer *packer, struct str model) {
    succeeded(ZSTD_CCtx_loadDictionary(packer->context, model.ptr, model.len));
}

void packer_add(struct packer *packer, struct str part, bool is_last, struct buffer *out) {
    ZSTD_inBuffer in = {part.ptr, part.len, 0};
    size_t pending = 0;
    do {
        ZSTD_outBuffer step = {buffer_reserve(out, STEP_BYTES), STEP_BYTES, 0};
        pending = succeeded(ZSTD_compressStream2(packer->context, &step, &in,
                                                 is_last ? ZSTD_e_end : ZSTD_e_continue));
        buffer_resize(out, out->len + step.pos);
    } while (in.pos < in.size || (is_last && pending > 0));
}

size_t packer_memory_bytes(const struct packer *packer) {
    return packer ? ZSTD_sizeof_CCtx(packer->context) : 0;
}

bool unpack_whole(struct arena *arena, struct str packed, struct str model, struct str *text) {
    unsigned long long size = ZSTD_getFrameContentSize(packed.ptr, packed.len);
    if (size > WHOLE_MAX_BYTES)
        return false;
    char *bytes = arena_alloc(arena, size + 1, 1);
    *text = (struct str){bytes, size};
    return unpack_into(bytes, size, packed, model);
}

bool unpack_into(char *bytes, size_t size, struct str packed, struct str model) {
    SCOPED(unpacker_release) struct unpacker *unpacker = unpacker_create();
    return ZSTD_decompress_usingDict(unpacker->context, bytes, size, packed.ptr, packed.len,
                                     model.ptr, model.len) == size;
}

struct unpacker *unpacker_create(void) {
    struct unpacker *unpacker = allocated(calloc(1, sizeof(*unpacker)));
    unpacker->context = allocated(ZSTD_createDCtx());
    ZSTD_DCtx_setParameter(unpacker->context, ZSTD_d_windowLogMax, WINDOW_MAX_BITS);
    return unpacker;
}

void unpacker_release(struct unpacker **unpacker) {
    if (*unpacker)
        ZSTD_freeDCtx((*unpacker)->context);
    free(*unpacker);
    *unpacker = NULL;
}

bool unpacker_read(struct unpacker *unpacker, struct str *packed, char *bytes, size_t room,
                   size_t *len, struct error *err) {
    *len = 0;
    // zstd would begin the next frame, and then miss it.
    if (unpacker->is_at_end && packed->len == 0)
        return true;
    ZSTD_inBuffer in = {packed->ptr, packed->len, 0};
    ZSTD_outBuffer out = {.size = room};
    out.dst = bytes;
    size_t wanted = ZSTD_decompressStream(unpacker->context, &out, &in);
    if (ZSTD_getErrorCode(wanted) == ZSTD_error_frameParameter_windowTooLarge)
        return error_set(err, ERR_TOO_LARGE,
                         "the limit for a zstd window is %d MiB; compress it without --long or "
                         "--ultra",
                         1 << (WINDOW_MAX_BITS - 20));
    if (ZSTD_isError(wanted))
        return error_set(err, ERR_INVALID, "its zstd data is damaged (%s)",
                         ZSTD_getErrorName(wanted));
    unpacker->is_at_end = wanted == 0;
    *packed = str_slice(*packed, in.pos, packed->len);
    *len = out.pos;
    return true;
}

bool unpacker_is_at_end(const struct unpacker *unpacker) {
    return unpacker->is_at_end;
}

size_t unpacker_memory_bytes(const struct unpacker *unpacker) {
    return unpacker ? ZSTD_sizeof_DCtx(unpacker->context) : 0;
}
