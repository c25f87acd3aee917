#include "common/error.h"

#include "common/arena.h"
#include "common/text.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// A text that is too long loses its middle: its start says what failed, and its end why.
static void set_text(struct error *err, struct str text) {
    size_t room = sizeof(err->text) - 1;
    if (text.len <= room) {
        (void)snprintf(err->text, sizeof(err->text), "%.*s", STR_ARG(text));
        return;
    }
    struct str start = text_cut(text, room / 3);
    struct str end = str_slice(text, text.len - (room - start.len - strlen("...")), text.len);
    while (end.len > 0 && text_char_len(end) == 0)
        end = str_slice(end, 1, end.len);
    (void)snprintf(err->text, sizeof(err->text), "%.*s...%.*s", STR_ARG(start), STR_ARG(end));
}

// `cause` may be NULL, or the error's own text.
__attribute__((format(printf, 3, 0))) static void describe(struct error *err, const char *cause,
                                                           const char *format, va_list arguments) {
    char *what = NULL;
    allocated(vasprintf(&what, format, arguments) < 0 ? NULL : what);
    SCOPED(buffer_release) struct buffer text = {0};
    buffer_format(&text, "%s%s%s", what, cause ? ": " : "", cause ? cause : "");
    free(what);
    set_text(err, buffer_str(&text));
}

bool errno_is_storage(int code) {
    return code == ENOSPC || code == EDQUOT || code == EFBIG || code == EROFS || code == EACCES;
}

void error_fill(struct error *err, enum error_kind kind, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    describe(err, NULL, format, arguments);
    va_end(arguments);
    err->kind = kind;
}

void error_fill_errno(struct error *err, const char *format, ...) {
    int code = errno;
    char scratch[128];
    va_list arguments;
    va_start(arguments, format);
    describe(err, strerror_r(code, scratch, sizeof(scratch)), format, arguments);
    va_end(arguments);
    err->kind = errno_is_storage(code) ? ERR_STORAGE : ERR_SYSTEM;
}

void error_prefix(struct error *err, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    describe(err, err->text, format, arguments);
    va_end(arguments);
}
