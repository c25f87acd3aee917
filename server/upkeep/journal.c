#include "server/upkeep/journal.h"

#include "common/buffer.h"
#include "server/store/tokens.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>

enum { ENTRY_MAX_BYTES = 2048 };

static void add_harmless(struct buffer *line, struct str text) {
    while (text.len > 0) {
        size_t used = 0;
        unsigned char c = (unsigned char)text.ptr[0];
        if (str_eat(&text, STR(TOKEN_PREFIX))) {
            buffer_add(line, STR(TOKEN_PREFIX "..."));
            while (used < text.len && isxdigit((unsigned char)text.ptr[used]))
                used++;
        } else {
            buffer_format(line, c >= ' ' && c <= '~' ? "%c" : "\\x%02x", c);
            used = 1;
        }
        text = str_slice(text, used, text.len);
    }
}

void journal_write(const char *format, ...) {
    char text[ENTRY_MAX_BYTES];
    struct tm now;
    gmtime_r(&(time_t){time(NULL)}, &now);
    size_t used = strftime(text, sizeof(text), "%Y-%m-%dT%H:%M:%SZ ", &now);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text + used, sizeof(text) - used, format, arguments);
    va_end(arguments);
    SCOPED(buffer_release) struct buffer line = {0};
    add_harmless(&line, str_from(text));
    buffer_add_char(&line, '\n');
    (void)fputs(line.ptr, stderr);
}
