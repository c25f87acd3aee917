#include "common/str.h"

#include <ctype.h>
#include <string.h>

struct str str_from(const char *text) {
    return (struct str){text, text ? strlen(text) : 0};
}

struct str str_slice(struct str s, size_t start, size_t end) {
    if (end > s.len)
        end = s.len;
    if (start > end)
        start = end;
    return s.ptr ? (struct str){s.ptr + start, end - start} : s;
}

struct str str_trim(struct str s) {
    while (s.len > 0 && isspace((unsigned char)s.ptr[0]))
        s = (struct str){s.ptr + 1, s.len - 1};
    while (s.len > 0 && isspace((unsigned char)s.ptr[s.len - 1]))
        s.len--;
    return s;
}

bool str_equal(struct str a, struct str b) {
    return a.len == b.len && (a.len == 0 || memcmp(a.ptr, b.ptr, a.len) == 0);
}

bool str_equal_fold(struct str a, struct str b) {
    if (a.len != b.len)
        return false;
    for (size_t i = 0; i < a.len; i++) {
        if (tolower((unsigned char)a.ptr[i]) != tolower((unsigned char)b.ptr[i]))
            return false;
    }
    return true;
}

int str_compare(struct str a, struct str b) {
    size_t shared = a.len < b.len ? a.len : b.len;
    int order = shared > 0 ? memcmp(a.ptr, b.ptr, shared) : 0;
    return order != 0 ? order : (a.len > b.len) - (a.len < b.len);
}

bool str_starts(struct str s, struct str prefix) {
    return s.len >= prefix.len && str_equal((struct str){s.ptr, prefix.len}, prefix);
}

bool str_ends(struct str s, struct str suffix) {
    return s.len >= suffix.len && str_equal(str_slice(s, s.len - suffix.len, s.len), suffix);
}

bool str_contains(struct str s, struct str needle) {
    return str_find(s, needle) != STR_NOWHERE;
}

size_t str_find(struct str s, struct str needle) {
    if (needle.len == 0)
        return 0;
    const char *found = s.len >= needle.len ? memmem(s.ptr, s.len, needle.ptr, needle.len) : NULL;
    return found ? (size_t)(found - s.ptr) : STR_NOWHERE;
}

size_t str_find_last(struct str s, struct str needle) {
    if (needle.len == 0 || needle.len > s.len)
        return needle.len == 0 ? s.len : STR_NOWHERE;
    for (size_t starts = s.len - needle.len + 1; starts > 0;) {
        const char *found = memrchr(s.ptr, needle.ptr[0], starts);
        if (!found)
            break;
        starts = (size_t)(found - s.ptr);
        if (memcmp(found, needle.ptr, needle.len) == 0)
            return starts;
    }
    return STR_NOWHERE;
}

bool str_eat(struct str *s, struct str prefix) {
    if (!str_starts(*s, prefix))
        return false;
    *s = str_slice(*s, prefix.len, s->len);
    return true;
}

bool str_eat_end(struct str *s, struct str suffix) {
    if (!str_ends(*s, suffix))
        return false;
    s->len -= suffix.len;
    return true;
}

bool str_next(struct str *s, char separator, struct str *field) {
    if (s->len == 0)
        return false;
    const char *found = memchr(s->ptr, separator, s->len);
    *field = (struct str){s->ptr, found ? (size_t)(found - s->ptr) : s->len};
    *s = str_slice(*s, field->len + 1, s->len);
    return true;
}

struct str str_after_last(struct str s, char separator) {
    const char *found = s.len > 0 ? memrchr(s.ptr, separator, s.len) : NULL;
    return found ? str_slice(s, (size_t)(found - s.ptr) + 1, s.len) : s;
}

bool str_is_hex(struct str s) {
    for (size_t i = 0; i < s.len; i++) {
        if ((s.ptr[i] < '0' || s.ptr[i] > '9') && (s.ptr[i] < 'a' || s.ptr[i] > 'f'))
            return false;
    }
    return true;
}

bool str_to_u64(struct str s, unsigned base, uint64_t *value) {
    uint64_t total = 0;
    for (size_t i = 0; i < s.len; i++) {
        int c = (unsigned char)s.ptr[i];
        if (base == 16 ? !isxdigit(c) : !isdigit(c))
            return false;
        unsigned digit = (unsigned)(isdigit(c) ? c - '0' : tolower(c) - 'a' + 10);
        if (__builtin_mul_overflow(total, base, &total) ||
            __builtin_add_overflow(total, digit, &total))
            return false;
    }
    if (s.len > 0)
        *value = total;
    return s.len > 0;
}
