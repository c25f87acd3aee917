#include "server/source/words.h"

#include <string.h>

bool words_have_in(struct str list, struct str word) {
    for (size_t at = 0; word.len > 0 && at + word.len <= list.len; at++) {
        const char *found = memchr(list.ptr + at, word.ptr[0], list.len - word.len - at + 1);
        if (!found)
            break;
        at = (size_t)(found - list.ptr);
        size_t end = at + word.len;
        if ((at == 0 || found[-1] == ' ') && (end == list.len || list.ptr[end] == ' ') &&
            memcmp(found, word.ptr, word.len) == 0)
            return true;
    }
    return false;
}

bool words_have(const char *list, struct str word) {
    return words_have_in(str_from(list), word);
}

static bool any_word(const char *list, struct str text, bool (*fits)(struct str, struct str)) {
    struct str rest = str_from(list);
    for (struct str word; text.len > 0 && str_next(&rest, ' ', &word);) {
        if (fits(text, word))
            return true;
    }
    return false;
}

bool words_start(const char *list, struct str text) {
    return any_word(list, text, str_starts);
}

bool words_occur(const char *list, struct str text) {
    return any_word(list, text, str_contains);
}
