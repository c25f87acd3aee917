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
