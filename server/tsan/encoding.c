#include "server/tsan/encoding.h"

#include <string.h>

enum { REPLACEMENT = 0xfffd, BYTE_ORDER_MARK = 0xfeff };

static void count_mentions(struct mentions *mentions, struct str bytes) {
    struct str word = STR("ThreadSanitizer");
    for (size_t i = 0; i < bytes.len; i++) {
        char c = bytes.ptr[i];
        if (c == word.ptr[mentions->matched_bytes])
            mentions->matched_bytes++;
        else if (c != '\0')
            mentions->matched_bytes = c == word.ptr[0];
        if (mentions->matched_bytes == word.len)
            *mentions = (struct mentions){0, mentions->count + 1};
    }
}

static size_t put_utf8(char *out, uint32_t code) {
    if (code < 0x80) {
        *out = (char)code;
        return 1;
    }
    static const unsigned leads[] = {0, 0, 0xc0, 0xe0, 0xf0};
    size_t len = code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    for (size_t i = len - 1; i > 0; i--, code >>= 6)
        out[i] = (char)(0x80 | (code & 0x3f));
    out[0] = (char)(leads[len] | code);
    return len;
}

// Writes up to 6 bytes.
static size_t put_unit(struct encoding *encoding, char *out, uint32_t unit) {
    uint32_t high = encoding->high_surrogate;
    bool is_high = unit >> 10 == 0xd800 >> 10;
    bool is_low = unit >> 10 == 0xdc00 >> 10;
    encoding->high_surrogate = is_high ? unit : 0;
    if (high && is_low)
        return put_utf8(out, 0x10000 + ((high & 0x3ff) << 10 | (unit & 0x3ff)));
    size_t len = high ? put_utf8(out, REPLACEMENT) : 0;
    if (is_high || unit == BYTE_ORDER_MARK)
        return len;
    return len + put_utf8(out + len, is_low ? REPLACEMENT : unit);
}

static bool convert(struct encoding *encoding, struct str bytes, struct error *err) {
    if (encoding->kind == ENCODING_UTF8)
        return encoding->sink.write(encoding->sink.state, bytes, err);
    count_mentions(&encoding->before, bytes);
    char out[8 << 10];
    for (size_t at = 0; at < bytes.len;) {
        size_t len = 0;
        for (; at < bytes.len && len + 6 <= sizeof(out); at++) {
            uint32_t first = encoding->half_unit;
            uint32_t second = encoding->half_unit = (unsigned char)bytes.ptr[at];
            encoding->has_half_unit = !encoding->has_half_unit;
            if (!encoding->has_half_unit)
                len += put_unit(encoding, out + len,
                                encoding->kind == ENCODING_UTF16_LE ? second << 8 | first
                                                                    : first << 8 | second);
        }
        count_mentions(&encoding->after, (struct str){out, len});
        if (!encoding->sink.write(encoding->sink.state, (struct str){out, len}, err))
            return false;
    }
    return true;
}

// Reading one of these as text would find no report in it, and look like a clean log.
static const char *archive_name(struct str head) {
    const struct {
        struct str magic;
        const char *name;
    } archives[] = {
        {STR("PK\003\004"), "a zip archive inside another archive"},
        {STR("\3757zXZ"), "compressed with xz"},
        {STR("7z\274\257"), "a 7z archive"},
        {STR("\004\"M\030"), "compressed with lz4"},
        {STR("\037\213\010"), "compressed twice"},
        {STR("(\265/\375"), "compressed twice"},
        {STR("P*M\030"), "compressed twice"},
    };
    for (size_t i = 0; i < COUNT(archives); i++) {
        if (str_starts(head, archives[i].magic))
            return archives[i].name;
    }
    bool is_bzip2 =
        str_starts(head, STR("BZh")) && str_equal(str_slice(head, 4, 10), STR("1AY&SY"));
    return is_bzip2 ? "compressed with bzip2" : NULL;
}

static enum encoding_kind kind_of(struct str head) {
    // Without a mark: ASCII in UTF-16 has a NUL in the same half of every unit.
    size_t nuls[2] = {0};
    for (size_t i = 0; i < head.len; i++)
        nuls[i % 2] += head.ptr[i] == '\0';
    if (str_starts(head, STR("\xff\xfe")) || (nuls[1] * 4 > head.len && nuls[1] > nuls[0] * 8))
        return ENCODING_UTF16_LE;
    if (str_starts(head, STR("\xfe\xff")) || (nuls[0] * 4 > head.len && nuls[0] > nuls[1] * 8))
        return ENCODING_UTF16_BE;
    return ENCODING_UTF8;
}

bool encoding_is_plain(struct str start) {
    struct str head = str_slice(start, 0, ENCODING_HEAD_BYTES);
    return !archive_name(head) && kind_of(head) == ENCODING_UTF8;
}

static bool recognize(struct encoding *encoding, struct error *err) {
    struct str head = {encoding->head, encoding->head_len};
    const char *archive = archive_name(head);
    if (archive)
        return error_set(err, ERR_INVALID, "it is %s; send it as text, gzip, zstd or zip", archive);
    encoding->kind = kind_of(head);
    if (encoding->kind == ENCODING_UTF8)
        str_eat(&head, STR("\xef\xbb\xbf"));
    return convert(encoding, head, err);
}

bool encoding_feed(struct encoding *encoding, struct str bytes, struct error *err) {
    if (encoding->kind == ENCODING_UNKNOWN && bytes.len > 0) {
        struct str start = str_slice(bytes, 0, sizeof(encoding->head) - encoding->head_len);
        memcpy(encoding->head + encoding->head_len, start.ptr, start.len);
        encoding->head_len += start.len;
        bytes = str_slice(bytes, start.len, bytes.len);
        if (encoding->head_len == sizeof(encoding->head) && !recognize(encoding, err))
            return false;
    }
    return bytes.len == 0 || convert(encoding, bytes, err);
}

bool encoding_end(struct encoding *encoding, struct error *err) {
    if (encoding->kind == ENCODING_UNKNOWN && !recognize(encoding, err))
        return false;
    if (encoding->before.count > encoding->after.count)
        return error_set(err, ERR_INVALID,
                         "it starts as UTF-16 and goes on in another encoding; send the parts as "
                         "separate files");
    return true;
}
