// Compiler attributes and the small macros that every module uses.
#pragma once

#define MUST_USE __attribute__((warn_unused_result))
// For a parameter that a library's callback must have.
#define UNUSED __attribute__((unused))
#define PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
// Calls `release(&variable)` when the variable leaves its scope.
#define SCOPED(release) __attribute__((cleanup(release)))
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

#if defined(__SANITIZE_ADDRESS__)
#define HAS_ADDRESS_SANITIZER
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define HAS_ADDRESS_SANITIZER
#endif
#endif
