#include "client/upload/offline_check.h"

#include "client/stream.h"
#include "common/file.h"
#include "common/text.h"

#include <fcntl.h>
#include <string.h>

enum { QUOTE_MAX_BYTES = 200, LINE_KEPT_BYTES = 4096 };

static void check_lines(struct arena *arena, struct str text, struct offline_check *check) {
    check->may_hold_reports |= str_contains(text, STR("ThreadSanitizer"));
    struct fatal fatal;
    for (struct str line; check->fatal_line.len == 0 && str_next(&text, '\n', &line);) {
        if (!fatal_recognize(line, &fatal))
            continue;
        check->fatal_line = arena_copy(arena, text_cut(str_trim(fatal.message), QUOTE_MAX_BYTES));
        check->cause = fatal.cause;
    }
}

struct offline_check offline_check_log(struct arena *arena, const char *path) {
    SCOPED(fd_release) int fd = open(path, O_RDONLY | O_CLOEXEC);
    struct stream stream = {.fd = fd, .name = path};
    SCOPED(buffer_release) struct buffer unread = {0};
    struct offline_check check = {0};
    struct error err;
    for (struct str piece; check.fatal_line.len == 0 && stream_next(&stream, &piece, &err);) {
        // Compressed text and UTF-16 both hold NUL bytes.
        check.may_hold_reports |= memchr(piece.ptr, '\0', piece.len) != NULL;
        buffer_add(&unread, piece);
        // The last line waits for its end. One that is very long is read in overlapping parts.
        struct str text = buffer_str(&unread), last = str_after_last(text, '\n');
        bool is_long = last.len > LINE_KEPT_BYTES;
        check_lines(arena, is_long ? text : str_slice(text, 0, text.len - last.len), &check);
        size_t kept = is_long ? LINE_KEPT_BYTES : last.len;
        memmove(unread.ptr, unread.ptr + unread.len - kept, kept);
        buffer_resize(&unread, kept);
    }
    check_lines(arena, buffer_str(&unread), &check);
    check.may_hold_reports |= stream.has_failed;
    return check;
}
