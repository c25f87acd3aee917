// Watches what a test program prints, for the few lines in which a framework names a case or a
// seed. The output itself is passed on untouched. common/test_output.c reads the lines.
#include "client/probe/events.h"
#include "client/probe/next.h"
#include "client/probe/probe.h"
#include "common/attributes.h"

#include <errno.h>
#include <linux/limits.h>
#include <stdio.h>
#include <unistd.h>

// OCaml's executables export their runtime. Only whether this exists matters.
__attribute__((weak)) void caml_ml_flush(void);

// Small, since a handler on a signal's own stack may print.
enum { LINE_BYTES = 512, LINK_BYTES = 512 };

#define NOT_INLINED __attribute__((noinline)) // So that the wrappers can end in a tail call.

static const char *path_of(int fd, char out[LINK_BYTES]) {
    char link[sizeof "/proc/self/fd/" + NUMBER_MAX_BYTES], digits[NUMBER_MAX_BYTES];
    CHARS_JOIN(link, sizeof link, "/proc/self/fd/", chars_number(digits, (uint64_t)fd));
    int errno_before = errno;
    read_link(link, out, LINK_BYTES);
    errno = errno_before;
    return out;
}

// Copies the start of the first line without its colours, and gives where the next line starts.
static const char *take_line(const char *at, const char *end, char out[LINE_BYTES]) {
    size_t length = 0;
    for (; at < end && *at != '\n' && *at != '\r'; at++) {
        if (*at == '\033' && at + 1 < end && at[1] == '[') {
            for (at++; at + 1 < end && at[1] < '@' && at[1] != '\n';)
                at++;
            at += at + 1 < end && at[1] != '\n';
        } else if (length + 1 < LINE_BYTES && (length > 0 || *at != ' ')) {
            out[length++] = *at;
        }
    }
    out[length] = '\0';
    return at + (at < end);
}

static bool is_about_tests(const char *line) {
    static const char *const starts[] = {
        "[ ] ",    "[✓] ",     "[✗] ",     "random seed: ", "qcheck random seed: ", "[OK]  ",
        "[FAIL] ", "> [FAIL]", "[SKIP]  ", "Testing `",     "Note: Randomizing",
    };
    // GoogleTest's follow whatever a case has left of a line.
    static const char *const parts[] = {"[ RUN      ] ", "[       OK ] ", "[  FAILED  ] ",
                                        "[  SKIPPED ] "};
    for (size_t i = 0; i < COUNT(starts); i++)
        if (chars_after(line, starts[i]))
            return true;
    for (; *line; line++)
        for (size_t i = 0; *line == '[' && i < COUNT(parts); i++)
            if (chars_after(line, parts[i]))
                return true;
    return false;
}

static NOT_INLINED void watch_lines(const char *at, const char *end, bool only_first) {
    char line[LINE_BYTES];
    while (at < end) {
        at = take_line(at, end, line);
        if (is_about_tests(line))
            events_add(EVENT_LINE, line, chars_length(line));
        if (only_first)
            return;
    }
}

// OUnit logs "2025-01-02T03:04:05+00:00 SHARD I: Start test PATH." to a file for each shard.
static NOT_INLINED void watch_ounit(int fd, const char *at, const char *end) {
    char text[LINE_BYTES + LINK_BYTES];
    take_line(at, end, text);
    if (!chars_find(text, " I: Start test ") && !chars_find(text, " I: End test "))
        return;
    size_t length = chars_length(text) + 1;
    events_add(EVENT_LOGGED_LINE, text, length + chars_length(path_of(fd, text + length)));
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved.

// OCaml's channels end here.
EXPORT ssize_t write(int fd, const void *bytes, size_t size) {
    const char *text = bytes;
    if (caml_ml_flush && text && events_are_on()) {
        if (size > sizeof "2025-01-02T" && text[4] == '-' && text[10] == 'T')
            watch_ounit(fd, text, text + size);
        else if (fd == STDOUT_FILENO || fd == STDERR_FILENO)
            watch_lines(text, text + size, false);
    }
    return NEXT(write)(fd, bytes, size);
}

// stdio writes by a call inside libc, but GoogleTest flushes after each of its lines. To a terminal
// the line has gone out by then, and still lies at the start of the buffer.
EXPORT int fflush(FILE *stream) {
    if (stream && stream == stdout && events_are_on()) {
        const char *start = stream->_IO_buf_base, *end = stream->_IO_buf_end;
        const char *written = stream->_IO_write_ptr;
        if (start && start < written && written <= end)
            watch_lines(start, written, false);
        else if (start && start == written && stream->_IO_write_end == start)
            watch_lines(start, end, true);
    }
    return NEXT(fflush)(stream);
}

static NOT_INLINED void watch_redirection(int fd) {
    char paths[2 * LINK_BYTES];
    size_t length = chars_length(path_of(STDOUT_FILENO, paths)) + 1;
    events_add(EVENT_REDIRECTION, paths, length + chars_length(path_of(fd, paths + length)));
}

// Alcotest gives each case a file for its output, named after it.
EXPORT int dup2(int fd, int replaced) {
    if (caml_ml_flush && replaced == STDOUT_FILENO && events_are_on())
        watch_redirection(fd);
    return NEXT(dup2)(fd, replaced);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
