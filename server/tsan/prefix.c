#include "server/tsan/prefix.h"

#include <string.h>

enum { TIME_MAX_BYTES = 48 };

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

// The length of the time that starts `text`, or 0: "2025-01-02T03:04:05.678Z", "03:04:05",
// "12.345". The numbers of "26:" and "web-1" tell processes apart, and are none.
static size_t time_len(struct str text) {
    size_t len = 0;
    bool has_separator = false;
    while (len < text.len && len < TIME_MAX_BYTES) {
        char c = text.ptr[len];
        if (!is_digit(c)) {
            bool joins = len > 0 && len + 1 < text.len && is_digit(text.ptr[len + 1]) &&
                         (c == ':' || c == '.' || c == '-' || c == 'T' || c == '+' || c == ',');
            if (!joins)
                break;
            has_separator |= c == ':' || c == '.';
        }
        len++;
    }
    if (!has_separator)
        return 0;
    return len < text.len && text.ptr[len] == 'Z' ? len + 1 : len;
}

// Drops spaces and times from the front of `*text`, and gives the number of spaces after the last.
static inline size_t skip_varying(struct str *text) {
    size_t gap = 0;
    while (text->len > 0) {
        char c = text->ptr[0];
        size_t len = c == ' ' || c == '\t' ? 1 : is_digit(c) ? time_len(*text) : 0;
        if (len == 0)
            break;
        gap = len == 1 ? gap + 1 : 0;
        *text = (struct str){text->ptr + len, text->len - len};
    }
    return gap;
}

void prefix_init(struct prefix *prefix, struct str before) {
    prefix->len = 0;
    prefix->gap = skip_varying(&before);
    while (before.len > 0 && prefix->len < sizeof(prefix->text)) {
        prefix->text[prefix->len++] = before.ptr[0];
        before = str_slice(before, 1, before.len);
        prefix->gap = skip_varying(&before);
    }
}

bool prefix_equal(const struct prefix *a, const struct prefix *b) {
    return a->len == b->len && memcmp(a->text, b->text, a->len) == 0;
}

void prefix_match(const struct prefix *prefix, struct str line, struct prefix_match *match) {
    size_t shared = 0;
    size_t gap = skip_varying(&line);
    while (shared < prefix->len && line.len > 0 && line.ptr[0] == prefix->text[shared]) {
        shared++;
        line = (struct str){line.ptr + 1, line.len - 1};
        gap = skip_varying(&line);
    }
    *match = (struct prefix_match){shared == prefix->len, shared, line, gap};
}
