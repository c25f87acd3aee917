#include "server/tsan/joined.h"

#include "server/tsan/section.h"

#include <ctype.h>

// Swift's names hold "closure #1 ".
static bool starts_frame(struct str before, struct str rest) {
    size_t end = 1;
    while (end < rest.len && isdigit((unsigned char)rest.ptr[end]))
        end++;
    return rest.ptr[0] == '#' && end > 1 && end < rest.len && rest.ptr[end] == ' ' &&
           !str_ends(before, STR("closure "));
}

size_t joined_line_len(struct str text) {
    enum section_kind kind;
    for (size_t at = 1; at < text.len; at++) {
        struct str before = str_slice(text, 0, at);
        struct str rest = str_slice(text, at, text.len);
        if (starts_frame(before, rest) || section_recognize(rest, &kind) ||
            (str_starts(rest, STR(RULER)) && !str_ends(before, STR("="))) ||
            str_starts(rest, STR("WARNING: ThreadSanitizer: ")) ||
            str_starts(rest, STR("SUMMARY: ThreadSanitizer: ")) ||
            str_starts(rest, STR("[failed to restore the stack]")) ||
            (str_starts(rest, STR("ThreadSanitizer: ")) && !str_ends(before, STR(": "))))
            return at;
    }
    return text.len;
}
