// Growable bytes on the heap. A zeroed buffer is empty; a used one always ends in a NUL.
#pragma once

#include "common/attributes.h"
#include "common/str.h"

#include <string.h>

struct buffer {
    char *ptr;
    size_t len, capacity;
};

void buffer_release(struct buffer *buffer);
// Makes room for `bytes` more and returns where they go; buffer_resize then counts them.
char *buffer_reserve(struct buffer *buffer, size_t bytes);
// `len` is at most the current length plus what was reserved.
void buffer_resize(struct buffer *buffer, size_t len);
PRINTF(2) void buffer_format(struct buffer *buffer, const char *format, ...);
// Valid until the buffer changes.
struct str buffer_str(const struct buffer *buffer);

// Inline, as most additions are a few bytes that fit.
static inline void buffer_add(struct buffer *buffer, struct str text) {
    char *end = buffer->capacity - buffer->len > text.len ? buffer->ptr + buffer->len
                                                          : buffer_reserve(buffer, text.len);
    if (text.len > 0)
        memcpy(end, text.ptr, text.len);
    end[text.len] = '\0';
    buffer->len += text.len;
}

static inline void buffer_add_char(struct buffer *buffer, char c) {
    buffer_add(buffer, (struct str){&c, 1});
}
