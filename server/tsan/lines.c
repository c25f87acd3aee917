#include "server/tsan/lines.h"

#include "common/limits.h"

#include <string.h>

enum { ESCAPE = 033, END_BYTES = 16 << 10 };

#define NO_BREAK_SPACE STR("\xc2\xa0") // What text copied from a web page has for a space.

static bool is_plain(struct str text) {
    return text.len == 0 ||
           (!memchr(text.ptr, ESCAPE, text.len) && !memchr(text.ptr, '\r', text.len) &&
            !memchr(text.ptr, 0, text.len) && !memchr(text.ptr, NO_BREAK_SPACE.ptr[1], text.len));
}

// The length of the escape sequence that starts `text`. An unfinished one is the escape alone, so
// that it cannot swallow a report's line.
static size_t escape_len(struct str text) {
    size_t at = 2;
    if (str_starts(text, STR("\033["))) {
        while (at < text.len && text.ptr[at] >= '0' && text.ptr[at] <= '?')
            at++;
        return at < text.len && text.ptr[at] >= '@' && text.ptr[at] <= '~' ? at + 1 : 1;
    }
    if (str_starts(text, STR("\033]"))) { // A window title or a link.
        while (at < text.len && text.ptr[at] != '\a' && text.ptr[at] != ESCAPE)
            at++;
        if (str_starts(str_slice(text, at, text.len), STR("\033\\")))
            return at + 2;
        return at < text.len && text.ptr[at] == '\a' ? at + 1 : 1;
    }
    return str_starts(text, STR("\033(B")) ? 3 : 1;
}

static struct str without_controls(struct buffer *shown, struct str text) {
    buffer_resize(shown, 0);
    char *out = buffer_reserve(shown, text.len);
    size_t len = 0;
    for (size_t at = 0; at < text.len;) {
        if (text.ptr[at] == ESCAPE)
            at += escape_len(str_slice(text, at, text.len));
        else if (text.ptr[at++] != '\0')
            out[len++] = text.ptr[at - 1];
        if (len > 1 && out[len - 1] == NO_BREAK_SPACE.ptr[1] &&
            out[len - 2] == NO_BREAK_SPACE.ptr[0])
            out[--len - 1] = ' ';
    }
    buffer_resize(shown, len);
    return buffer_str(shown);
}

// Keeps `start` bytes, and then the last `end`.
static void keep_ends(struct buffer *buffer, size_t start, size_t end) {
    memmove(buffer->ptr + start, buffer->ptr + buffer->len - end, end);
    buffer_resize(buffer, start + end);
}

// False if no line has ended. A progress display can go on for megabytes with carriage returns
// alone.
static bool cut_full_partial(struct lines *lines) {
    struct str text = buffer_str(&lines->partial);
    size_t kept = str_after_last(text, '\r').len;
    if (kept == text.len) {
        lines->is_overlong = true;
        lines->hides_sanitizer |=
            str_contains(str_slice(text, END_BYTES, text.len), STR("ThreadSanitizer:"));
        keep_ends(&lines->partial, END_BYTES, END_BYTES);
        return false;
    }
    lines->unsent = without_controls(&lines->shown, str_slice(text, 0, text.len - kept));
    keep_ends(&lines->partial, 0, kept);
    return true;
}

void lines_feed(struct lines *lines, struct str piece) {
    lines->piece = piece;
    lines->piece_is_plain = is_plain(piece);
}

static void drop(struct str *piece, size_t len) {
    piece->ptr += len;
    piece->len -= len;
}

bool lines_next(struct lines *lines, struct line *line) {
    *line = (struct line){.number = lines->number};
    if (lines->unsent.len > 0)
        return str_next(&lines->unsent, '\r', &line->text);
    struct str *piece = &lines->piece;
    if (piece->len == 0)
        return false;
    line->number = lines->number = lines->line_feeds + 1;
    size_t room = LINE_MAX_BYTES - lines->partial.len;
    const char *end = memchr(piece->ptr, '\n', piece->len > room ? room + 1 : piece->len);
    if (!end) {
        struct str start = str_slice(*piece, 0, room);
        buffer_add(&lines->partial, start);
        drop(piece, start.len);
        if (piece->len == 0)
            return false;
        if (!cut_full_partial(lines))
            return lines_next(lines, line);
    } else {
        struct str text = {piece->ptr, (size_t)(end - piece->ptr)};
        drop(piece, text.len + 1);
        lines->line_feeds++;
        if (lines->partial.len > 0) {
            buffer_add(&lines->partial, text);
            text = buffer_str(&lines->partial);
        }
        while (text.len > 0 && text.ptr[text.len - 1] == '\r')
            text.len--;
        if (lines->partial.len == 0 && (lines->piece_is_plain || is_plain(text))) {
            line->text = text;
            return true;
        }
        lines->unsent = without_controls(&lines->shown, text);
        buffer_resize(&lines->partial, 0);
    }
    line->is_overlong = lines->is_overlong;
    line->hides_sanitizer = lines->hides_sanitizer;
    lines->is_overlong = lines->hides_sanitizer = false;
    str_next(&lines->unsent, '\r', &line->text);
    return true;
}

void lines_release(struct lines *lines) {
    buffer_release(&lines->partial);
    buffer_release(&lines->shown);
    *lines = (struct lines){0};
}
