#include "client/upload/offline_check.h"

#include "client/stream.h"
#include "common/file.h"
#include "common/text.h"

#include <fcntl.h>
#include <string.h>

// So much is also read twice, so that nothing is missed between two pieces.
enum { QUOTE_MAX_BYTES = 200 };

// With what follows each, a script that searches for these words is not taken for TSan.
static struct str find_fatal_line(struct str text) {
    static const char *const openings[] = {
        "FATAL: ThreadSanitizer: ",        "FATAL: ThreadSanitizer CHECK failed: ",
        "ERROR: ThreadSanitizer: ",        "ERROR: ThreadSanitizer failed to ",
        "ThreadSanitizer: CHECK failed: ", "ThreadSanitizer:DEADLYSIGNAL\n",
    };
    struct str line = STR("");
    for (size_t i = 0; i < COUNT(openings) && line.len == 0; i++) {
        size_t at = str_find(text, str_from(openings[i]));
        struct str rest = str_slice(text, at, text.len);
        if (at != STR_NOWHERE)
            str_next(&rest, '\n', &line);
    }
    return text_cut(str_trim(line), QUOTE_MAX_BYTES);
}

struct offline_check offline_check_log(struct arena *arena, const char *path) {
    SCOPED(fd_release) int fd = open(path, O_RDONLY | O_CLOEXEC);
    struct stream stream = {.fd = fd, .name = path};
    SCOPED(buffer_release) struct buffer window = {0};
    struct offline_check check = {0};
    struct error err;
    for (struct str piece; check.fatal_line.len == 0 && stream_next(&stream, &piece, &err);) {
        buffer_add(&window, piece);
        // Compressed text and UTF-16 both hold NUL bytes.
        check.may_hold_reports |= memchr(piece.ptr, '\0', piece.len) ||
                                  str_contains(buffer_str(&window), STR("ThreadSanitizer"));
        struct str line = find_fatal_line(buffer_str(&window));
        if (line.len > 0)
            check.fatal_line = arena_copy(arena, line);
        buffer_resize(&window, 0);
        buffer_add(&window,
                   str_slice(piece, piece.len > QUOTE_MAX_BYTES ? piece.len - QUOTE_MAX_BYTES : 0,
                             piece.len));
    }
    check.may_hold_reports |= stream.has_failed;
    return check;
}
