// The C strings of a library that cannot call libc's.
#include "client/probe/probe.h"

size_t chars_length(const char *text) {
    size_t length = 0;
    while (text[length])
        length++;
    return length;
}

const char *chars_after(const char *text, const char *prefix) {
    for (; *prefix; text++, prefix++)
        if (*text != *prefix)
            return NULL;
    return text;
}

bool chars_equal(const char *text, const char *other) {
    const char *rest = chars_after(text, other);
    return rest && !*rest;
}

const char *chars_find(const char *text, const char *needle) {
    const char *found = NULL;
    for (; *text; text++)
        if (chars_after(text, needle))
            found = text;
    return found;
}

void chars_join(char *out, size_t size, const char *const *texts) {
    size_t length = 0;
    for (; *texts; texts++)
        for (const char *at = *texts; *at && length + 1 < size; at++)
            out[length++] = *at;
    out[length] = '\0';
}

const char *chars_number(char out[NUMBER_MAX_BYTES], uint64_t number) {
    char *at = out + NUMBER_MAX_BYTES;
    *--at = '\0';
    do
        *--at = (char)('0' + number % 10);
    while ((number /= 10) > 0);
    return at;
}
