#include "server/tsan/encoding.h"

#include <errno.h>
#include <string.h>

#define BYTE_ORDER_MARK STR("\xef\xbb\xbf")
#define REPLACEMENT STR("\xef\xbf\xbd")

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

// Files that were joined have a mark each.
static bool write_without_marks(struct encoding *encoding, struct str text, struct error *err) {
    count_mentions(&encoding->after, text);
    while (text.len > 0) {
        struct str part = str_slice(text, 0, str_find(text, BYTE_ORDER_MARK));
        text = str_slice(text, part.len + BYTE_ORDER_MARK.len, text.len);
        if (!encoding->sink.write(encoding->sink.state, part, err))
            return false;
    }
    return true;
}

static bool convert(struct encoding *encoding, struct str bytes, struct error *err) {
    if (!encoding->utf16)
        return encoding->sink.write(encoding->sink.state, bytes, err);
    count_mentions(&encoding->before, bytes);
    struct buffer *held = &encoding->held;
    buffer_add(held, bytes);
    char *in = held->ptr;
    size_t left = held->len;
    for (int stop = 0; left > 0 && stop != EINVAL;) { // Which is a character that goes on later.
        char text[8 << 10];
        char *out = text;
        size_t room = sizeof(text) - REPLACEMENT.len;
        stop = iconv(encoding->utf16, &in, &left, &out, &room) == (size_t)-1 ? errno : 0;
        if (stop == EILSEQ) {
            out = mempcpy(out, REPLACEMENT.ptr, REPLACEMENT.len);
            in += 2;
            left -= 2;
        }
        if (!write_without_marks(encoding, (struct str){text, (size_t)(out - text)}, err))
            return false;
    }
    memmove(held->ptr, in, left);
    buffer_resize(held, left);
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

// iconv's name for it, or NULL for UTF-8.
static const char *utf16_name(struct str head) {
    // Without a mark: ASCII in UTF-16 has a NUL in the same half of every unit.
    size_t nuls[2] = {0};
    for (size_t i = 0; i < head.len; i++)
        nuls[i % 2] += head.ptr[i] == '\0';
    if (str_starts(head, STR("\xff\xfe")) || (nuls[1] * 4 > head.len && nuls[1] > nuls[0] * 8))
        return "UTF-16LE";
    if (str_starts(head, STR("\xfe\xff")) || (nuls[0] * 4 > head.len && nuls[0] > nuls[1] * 8))
        return "UTF-16BE";
    return NULL;
}

bool encoding_is_plain(struct str start) {
    struct str head = str_slice(start, 0, ENCODING_HEAD_BYTES);
    return !archive_name(head) && !utf16_name(head);
}

static bool recognize(struct encoding *encoding, struct error *err) {
    struct str head = {encoding->head, encoding->head_len};
    const char *archive = archive_name(head);
    if (archive)
        return error_set(err, ERR_INVALID, "it is %s; send it as text, gzip, zstd or zip", archive);
    const char *name = utf16_name(head);
    iconv_t utf16 = name ? iconv_open("UTF-8", name) : NULL;
    if ((intptr_t)utf16 == -1)
        return error_errno(err, "converting from %s", name);
    encoding->utf16 = utf16;
    encoding->is_known = true;
    str_eat(&head, BYTE_ORDER_MARK);
    return convert(encoding, head, err);
}

bool encoding_feed(struct encoding *encoding, struct str bytes, struct error *err) {
    if (!encoding->is_known && bytes.len > 0) {
        struct str start = str_slice(bytes, 0, sizeof(encoding->head) - encoding->head_len);
        memcpy(encoding->head + encoding->head_len, start.ptr, start.len);
        encoding->head_len += start.len;
        bytes = str_slice(bytes, start.len, bytes.len);
        if (encoding->head_len == sizeof(encoding->head) && !recognize(encoding, err))
            return false;
    }
    return bytes.len == 0 || convert(encoding, bytes, err);
}

void encoding_release(struct encoding *encoding) {
    if (encoding->utf16)
        iconv_close(encoding->utf16);
    buffer_release(&encoding->held);
}

bool encoding_end(struct encoding *encoding, struct error *err) {
    if (!encoding->is_known && !recognize(encoding, err))
        return false;
    if (encoding->before.count > encoding->after.count)
        return error_set(err, ERR_INVALID,
                         "it starts as UTF-16 and goes on in another encoding; send the parts as "
                         "separate files");
    return true;
}
