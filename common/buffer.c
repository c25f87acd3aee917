#include "common/buffer.h"

#include "common/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void buffer_release(struct buffer *buffer) {
    free(buffer->ptr);
    *buffer = (struct buffer){0};
}

char *buffer_reserve(struct buffer *buffer, size_t bytes) {
    size_t needed = buffer->len + bytes + 1;
    if (!buffer->ptr || needed > buffer->capacity) {
        buffer->capacity = needed > buffer->capacity * 2 ? needed + 63 : buffer->capacity * 2;
        buffer->ptr = allocated(realloc(buffer->ptr, buffer->capacity));
        buffer->ptr[buffer->len] = '\0';
    }
    return buffer->ptr + buffer->len;
}

void buffer_resize(struct buffer *buffer, size_t len) {
    buffer->len = len;
    if (buffer->ptr)
        buffer->ptr[len] = '\0';
}

void buffer_format(struct buffer *buffer, const char *format, ...) {
    size_t room = 128;
    for (;;) {
        va_list arguments;
        va_start(arguments, format);
        int length = vsnprintf(buffer_reserve(buffer, room), room + 1, format, arguments);
        va_end(arguments);
        size_t added = length < 0 ? 0 : (size_t)length;
        if (added <= room) {
            buffer_resize(buffer, buffer->len + added);
            return;
        }
        room = added;
    }
}

struct str buffer_str(const struct buffer *buffer) {
    return (struct str){buffer->ptr ? buffer->ptr : "", buffer->len};
}
