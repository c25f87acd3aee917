#include "common/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void append_cause(struct error *err, const char *cause) {
    size_t used = strlen(err->text);
    int room = (int)(sizeof(err->text) - used);
    (void)snprintf(err->text + used, (size_t)room, ": %.*s", room, cause);
}

bool errno_is_storage(int code) {
    return code == ENOSPC || code == EDQUOT || code == EFBIG || code == EROFS || code == EACCES;
}

void error_fill(struct error *err, enum error_kind kind, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(err->text, sizeof(err->text), format, arguments);
    va_end(arguments);
    err->kind = kind;
}

void error_fill_errno(struct error *err, const char *format, ...) {
    int code = errno;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(err->text, sizeof(err->text), format, arguments);
    va_end(arguments);
    char scratch[128];
    append_cause(err, strerror_r(code, scratch, sizeof(scratch)));
    err->kind = errno_is_storage(code) ? ERR_STORAGE : ERR_SYSTEM;
}

void error_prefix(struct error *err, const char *format, ...) {
    struct error cause = *err;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(err->text, sizeof(err->text), format, arguments);
    va_end(arguments);
    append_cause(err, cause.text);
}
