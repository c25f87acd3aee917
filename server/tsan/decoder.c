#include "server/tsan/decoder.h"

#include "common/buffer.h"
#include "common/compression.h"
#include "common/limits.h"
#include "server/tsan/zip_logs.h"

#include <stdlib.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

enum {
    MAGIC_BYTES = 4,
    STEP_BYTES = 64 << 10,
    GZIP_WINDOW_BITS = 16 + MAX_WBITS,
};

enum compression {
    COMPRESSED_UNKNOWN,
    COMPRESSED_NOT,
    COMPRESSED_GZIP,
    COMPRESSED_ZSTD,
    COMPRESSED_ZIP
};

struct decoder {
    struct text_sink sink;
    uint64_t decompressed_bytes, text_bytes; // Of all files so far.
    struct buffer zip; // Whole, since a zip archive lists its files at its end.
    bool is_in_zip;
    uint64_t unzipped_bytes;
    // The rest is about the current file.
    enum compression compression;
    char magic[MAGIC_BYTES];
    size_t magic_len;
    bool is_inside_member; // A file may be several archives, one after another.
    z_stream gzip;
    struct decompressor *zstd;
    struct encoding encoding;
    char decompressed[STEP_BYTES];
};

bool log_size_check(uint64_t bytes, struct error *err) {
    return bytes <= LOG_MAX_BYTES ||
           error_set(err, ERR_TOO_LARGE, "the limit for a run's logs is %d MiB after decompression",
                     (int)(LOG_MAX_BYTES >> 20));
}

// UTF-8 can be longer than the UTF-16 that it came from.
static bool write_text(void *state, struct str text, struct error *err) {
    struct decoder *decoder = state;
    decoder->text_bytes += text.len;
    return log_size_check(decoder->text_bytes, err) &&
           decoder->sink.write(decoder->sink.state, text, err);
}

static void reset(struct decoder *decoder) {
    if (decoder->compression == COMPRESSED_GZIP)
        inflateEnd(&decoder->gzip);
    decompressor_release(&decoder->zstd);
    decoder->compression = COMPRESSED_UNKNOWN;
    decoder->magic_len = 0;
    decoder->is_inside_member = false;
    encoding_release(&decoder->encoding);
    decoder->encoding = (struct encoding){.sink = {.state = decoder, .write = write_text}};
}

struct decoder *decoder_create(struct text_sink sink) {
    struct decoder *decoder = allocated(calloc(1, sizeof(*decoder)));
    decoder->sink = sink;
    reset(decoder);
    return decoder;
}

void decoder_release(struct decoder **decoder) {
    if (*decoder) {
        reset(*decoder);
        buffer_release(&(*decoder)->zip);
    }
    free(*decoder);
    *decoder = NULL;
}

size_t decoder_memory_bytes(const struct decoder *decoder) {
    return sizeof(*decoder) + decoder->zip.len + decompressor_memory_bytes(decoder->zstd);
}

static bool write_decompressed(struct decoder *decoder, struct str bytes, struct error *err) {
    decoder->decompressed_bytes += bytes.len;
    return log_size_check(decoder->decompressed_bytes, err) &&
           encoding_feed(&decoder->encoding, bytes, err);
}

static bool decompress_gzip(struct decoder *decoder, struct str bytes, struct error *err) {
    z_stream *gzip = &decoder->gzip;
    for (bool is_full = false; bytes.len > 0 || is_full;) {
        if (!decoder->is_inside_member && str_eat(&bytes, STR("\0")))
            continue; // Padding after a member.
        uInt offered = (uInt)str_slice(bytes, 0, STEP_BYTES).len;
        gzip->next_in = (const Bytef *)bytes.ptr;
        gzip->avail_in = offered;
        gzip->next_out = (Bytef *)decoder->decompressed;
        gzip->avail_out = STEP_BYTES;
        int status = inflate(gzip, Z_NO_FLUSH);
        if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR)
            return error_set(err, ERR_INVALID, "its gzip data is damaged (%s)",
                             gzip->msg ? gzip->msg : zError(status));
        bytes = str_slice(bytes, offered - gzip->avail_in, bytes.len);
        struct str decompressed = {decoder->decompressed, STEP_BYTES - gzip->avail_out};
        decoder->is_inside_member = status != Z_STREAM_END;
        is_full = decoder->is_inside_member && decompressed.len == STEP_BYTES;
        if (status == Z_STREAM_END)
            inflateReset(gzip);
        if (!write_decompressed(decoder, decompressed, err))
            return false;
    }
    return true;
}

static bool decompress_zstd(struct decoder *decoder, struct str bytes, struct error *err) {
    for (size_t len = 0; bytes.len > 0 || len == STEP_BYTES;) {
        if (!decompressor_read(decoder->zstd, &bytes, decoder->decompressed, STEP_BYTES, &len,
                               err) ||
            !write_decompressed(decoder, (struct str){decoder->decompressed, len}, err))
            return false;
        decoder->is_inside_member = !decompressor_is_at_end(decoder->zstd);
    }
    return true;
}

static bool keep_zip(struct decoder *decoder, struct str bytes, struct error *err) {
    if (decoder->zip.len + bytes.len > ZIP_MAX_BYTES)
        return error_set(err, ERR_TOO_LARGE,
                         "the limit for a zip archive is %d MiB; unpack it, and upload its logs",
                         ZIP_MAX_BYTES >> 20);
    buffer_add(&decoder->zip, bytes);
    return true;
}

static bool begin_zipped(void *state, struct str name, struct error *err) {
    const struct text_sink *sink = &((struct decoder *)state)->sink;
    return !sink->begin_file || sink->begin_file(sink->state, name, err);
}

static bool write_zipped(void *state, struct str bytes, struct error *err) {
    struct decoder *decoder = state;
    decoder->unzipped_bytes += bytes.len;
    return log_size_check(decoder->unzipped_bytes, err) && decoder_feed(decoder, bytes, err);
}

static bool end_zipped(void *decoder, struct error *err) {
    return decoder_end(decoder, err);
}

static bool unzip(struct decoder *decoder, struct error *err) {
    reset(decoder);
    decoder->is_in_zip = true;
    struct zip_reader reader = {decoder, begin_zipped, write_zipped, end_zipped};
    bool is_read = zip_read_logs(buffer_str(&decoder->zip), reader, err);
    decoder->is_in_zip = false;
    buffer_release(&decoder->zip);
    return is_read;
}

static bool decompress(struct decoder *decoder, struct str bytes, struct error *err) {
    if (decoder->compression == COMPRESSED_GZIP)
        return decompress_gzip(decoder, bytes, err);
    if (decoder->compression == COMPRESSED_ZSTD)
        return decompress_zstd(decoder, bytes, err);
    if (decoder->compression == COMPRESSED_ZIP)
        return keep_zip(decoder, bytes, err);
    return write_decompressed(decoder, bytes, err);
}

static bool is_zstd(struct str magic) {
    // pzstd starts its files with a frame that is to be skipped.
    return str_equal(magic, STR("(\265/\375")) || str_equal(magic, STR("P*M\030"));
}

static bool recognize(struct decoder *decoder, struct error *err) {
    struct str magic = {decoder->magic, decoder->magic_len};
    decoder->compression = COMPRESSED_NOT;
    if (str_starts(magic, STR("\037\213"))) {
        decoder->gzip = (z_stream){0};
        if (inflateInit2(&decoder->gzip, GZIP_WINDOW_BITS) != Z_OK)
            return error_set(err, ERR_SYSTEM, "zlib cannot start");
        decoder->compression = COMPRESSED_GZIP;
    } else if (is_zstd(magic)) {
        decoder->zstd = decompressor_create();
        decoder->compression = COMPRESSED_ZSTD;
    } else if (str_equal(magic, STR("PK\003\004")) && !decoder->is_in_zip) {
        decoder->compression = COMPRESSED_ZIP;
    }
    return decompress(decoder, magic, err);
}

bool decoder_feed(struct decoder *decoder, struct str bytes, struct error *err) {
    if (decoder->compression == COMPRESSED_UNKNOWN && bytes.len > 0) {
        struct str start = str_slice(bytes, 0, MAGIC_BYTES - decoder->magic_len);
        memcpy(decoder->magic + decoder->magic_len, start.ptr, start.len);
        decoder->magic_len += start.len;
        bytes = str_slice(bytes, start.len, bytes.len);
        if (decoder->magic_len == MAGIC_BYTES && !recognize(decoder, err))
            return false;
    }
    return bytes.len == 0 || decompress(decoder, bytes, err);
}

bool decoder_end(struct decoder *decoder, struct error *err) {
    if (decoder->compression == COMPRESSED_UNKNOWN && !recognize(decoder, err))
        return false;
    if (decoder->compression == COMPRESSED_ZIP)
        return unzip(decoder, err);
    if (decoder->is_inside_member)
        return error_set(err, ERR_INVALID, "its %s data is truncated, so reports may be missing",
                         decoder->compression == COMPRESSED_GZIP ? "gzip" : "zstd");
    if (!encoding_end(&decoder->encoding, err))
        return false;
    reset(decoder);
    return true;
}
