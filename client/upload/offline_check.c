#include "client/upload/offline_check.h"

#include "common/text.h"

#include <stdio.h>
#include <stdlib.h>

enum { QUOTE_MAX_BYTES = 200 };

struct offline_check offline_check_log(struct arena *arena, const char *path) {
    struct offline_check check = {0};
    FILE *log = fopen(path, "re");
    char *text = NULL;
    size_t room = 0;
    struct fatal fatal;
    for (ssize_t len; log && !check.cause && (len = getline(&text, &room, log)) > 0;) {
        struct str line = {text, (size_t)len};
        // Compressed text and UTF-16 both hold NUL bytes.
        check.may_hold_reports |=
            str_contains(line, STR("ThreadSanitizer")) || str_contains(line, STR("\0"));
        if (fatal_recognize(line, &fatal)) {
            check.fatal_line =
                arena_copy(arena, text_cut(str_trim(fatal.message), QUOTE_MAX_BYTES));
            check.cause = fatal.cause;
        }
    }
    free(text);
    check.may_hold_reports |= !log || ferror(log);
    if (log)
        fclose(log);
    return check;
}
