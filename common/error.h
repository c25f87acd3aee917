// Errors: the caller owns one, each layer says what it was doing, and only the top prints it.
// The macros give false, so a failing function can return them.
#pragma once

#include "common/attributes.h"

#include <stdbool.h>

enum error_kind {
    ERR_INVALID = 1,  // The input is wrong; sending it again will not help.
    ERR_UNAUTHORIZED, // No valid token.
    ERR_FORBIDDEN,    // A valid token that may not do this.
    ERR_NOT_FOUND,
    ERR_CONFLICT,  // The stored state does not allow it.
    ERR_TOO_LARGE, // A stated limit was passed; the text names it.
    ERR_TOO_SLOW,  // The same, of a limit on time.
    ERR_BUSY,      // Worth another try shortly.
    ERR_STORAGE,   // A file cannot be used: a full or read-only disk, or its permissions.
    ERR_SYSTEM,
};

struct error {
    enum error_kind kind;
    char text[512];
};

// Whether an errno is ERR_STORAGE.
bool errno_is_storage(int code);

PRINTF(3) void error_fill(struct error *err, enum error_kind kind, const char *format, ...);
PRINTF(2) void error_fill_errno(struct error *err, const char *format, ...);
PRINTF(2) void error_prefix(struct error *err, const char *format, ...);

// Macros, so that the static analyzer sees the false.
#define error_set(err, kind, ...) (error_fill(err, kind, __VA_ARGS__), false)
// Appends errno's text. The kind is ERR_STORAGE or ERR_SYSTEM.
#define error_errno(err, ...) (error_fill_errno(err, __VA_ARGS__), false)
// Puts "what I was doing: " before the text.
#define error_wrap(err, ...) (error_prefix(err, __VA_ARGS__), false)
