// Slices: borrowed text that need not end in NUL. A zeroed slice is the empty text.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct str {
    const char *ptr;
    size_t len;
};

#define STR(literal) ((struct str){"" literal, sizeof(literal) - 1})
// The two arguments of a "%.*s" conversion.
#define STR_ARG(s) (int)(s).len, (s).ptr ? (s).ptr : ""
#define STR_NOWHERE SIZE_MAX

// Accepts NULL.
struct str str_from(const char *text);
// The bytes from `start` up to `end`; both are clamped to the slice.
struct str str_slice(struct str s, size_t start, size_t end);
struct str str_trim(struct str s);

bool str_equal(struct str a, struct str b);
// Ignores the case of ASCII letters.
bool str_equal_fold(struct str a, struct str b);
int str_compare(struct str a, struct str b);
bool str_starts(struct str s, struct str prefix);
bool str_ends(struct str s, struct str suffix);
bool str_contains(struct str s, struct str needle);
// The offset of the first or last occurrence, or STR_NOWHERE.
size_t str_find(struct str s, struct str needle);
size_t str_find_last(struct str s, struct str needle);

// Drop `prefix` or `suffix` from `*s` if it is there.
bool str_eat(struct str *s, struct str prefix);
bool str_eat_end(struct str *s, struct str suffix);
// Moves the text before the next `separator` (or all of it) to `*field`. False once `*s` is empty.
bool str_next(struct str *s, char separator, struct str *field);
// What follows the last `separator`, or all of `s`.
struct str str_after_last(struct str s, char separator);

// Whether all of `s` is lower-case hex digits.
bool str_is_hex(struct str s);
// Reads all of `s` as digits of `base` (10 or 16). False if it is empty, other text or too large.
bool str_to_u64(struct str s, unsigned base, uint64_t *value);
