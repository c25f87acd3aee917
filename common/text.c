#include "common/text.h"

static bool is_continuation(char c) {
    return ((unsigned char)c & 0xc0) == 0x80;
}

size_t text_char_len(struct str text) {
    unsigned lead = text.len > 0 ? (unsigned char)text.ptr[0] : 0;
    if (lead < 0x80)
        return lead != 0;
    size_t len = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
    if (lead < 0xc2 || lead > 0xf4 || text.len < len)
        return 0;
    unsigned code = lead & (0x7fU >> len);
    for (size_t i = 1; i < len; i++) {
        if (!is_continuation(text.ptr[i]))
            return 0;
        code = code << 6 | ((unsigned char)text.ptr[i] & 0x3fU);
    }
    static const unsigned smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code < smallest[len] || code > 0x10ffff || surrogate ? 0 : len;
}

static size_t valid_prefix_len(struct str text) {
    size_t at = 0;
    while (at < text.len) {
        size_t len = text_char_len((struct str){text.ptr + at, text.len - at});
        if (len == 0)
            break;
        at += len;
    }
    return at;
}

bool text_is_valid(struct str text) {
    return valid_prefix_len(text) == text.len;
}

void text_add_valid(struct buffer *out, struct str text) {
    while (text.len > 0) {
        size_t valid = valid_prefix_len(text);
        buffer_add(out, str_slice(text, 0, valid));
        if (valid < text.len)
            buffer_add(out, STR("\xef\xbf\xbd"));
        text = str_slice(text, valid + 1, text.len);
    }
}

struct str text_cut(struct str text, size_t max_bytes) {
    if (text.len <= max_bytes)
        return text;
    while (max_bytes > 0 && is_continuation(text.ptr[max_bytes]))
        max_bytes--;
    return str_slice(text, 0, max_bytes);
}
