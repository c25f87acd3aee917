// The server's log, on standard error. Safe on any thread.
#pragma once

#include "common/attributes.h"

// Writes one line that starts with the time. Whatever the text holds, it stays one line of visible
// ASCII, and anything that looks like a token is masked.
PRINTF(1) void journal_write(const char *format, ...);
