// Compiler attributes and the small macros that every module uses.
#pragma once

#define MUST_USE __attribute__((warn_unused_result))
#define PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
// Calls `release(&variable)` when the variable leaves its scope.
#define SCOPED(release) __attribute__((cleanup(release)))
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
