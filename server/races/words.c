#include "server/races/words.h"

bool words_hold(struct str list, struct str word) {
    for (size_t from = 0; word.len > 0;) {
        size_t found = str_find(str_slice(list, from, list.len), word);
        if (found == STR_NOWHERE)
            break;
        size_t start = from + found;
        size_t end = start + word.len;
        if ((start == 0 || list.ptr[start - 1] == ' ') && (end == list.len || list.ptr[end] == ' '))
            return true;
        from = start + 1;
    }
    return false;
}

bool words_have(const char *list, struct str word) {
    return words_hold(str_from(list), word);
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
