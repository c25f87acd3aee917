#include "client/terminal/terminal.h"

#include "common/arena.h"
#include "common/text.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define REPLACEMENT "\xef\xbf\xbd"

enum { USUAL_COLUMNS = 80 };

static const char *const style_codes[] = {
    [STYLE_STRONG] = "1",     [STYLE_FAINT] = "2",   [STYLE_BAD] = "1;31",
    [STYLE_WARNING] = "1;33", [STYLE_GOOD] = "1;32", [STYLE_ACCENT] = "1;34",
};

struct terminal terminal_open(FILE *stream) {
    bool is_interactive =
        isatty(fileno(stream)) && !str_equal(str_from(getenv("TERM")), STR("dumb"));
    return (struct terminal){
        .stream = stream,
        .is_interactive = is_interactive,
        .has_color = is_interactive && str_from(getenv("NO_COLOR")).len == 0,
    };
}

// Controls of both ranges, line separators, and the marks that reorder text.
static bool is_control(struct str character) {
    const unsigned char *bytes = (const unsigned char *)character.ptr;
    if (character.len == 1)
        return bytes[0] < ' ' || bytes[0] == 0x7f;
    if (character.len == 2)
        return bytes[0] == 0xc2 && bytes[1] < 0xa0;
    return bytes[0] == 0xe2 && ((bytes[1] == 0x80 && bytes[2] >= 0xa8 && bytes[2] <= 0xae) ||
                                (bytes[1] == 0x81 && bytes[2] >= 0xa6 && bytes[2] <= 0xa9));
}

// GitHub's runner obeys a line that starts with "::", after any blanks, or that holds "##[".
static void put_character(struct terminal *terminal, struct str character) {
    char c = character.ptr[0], *previous = terminal->previous;
    if ((c == ':' && previous[0] == ':' && !terminal->has_line_started) ||
        (c == '[' && previous[0] == '#' && previous[1] == '#'))
        fputc(' ', terminal->stream);
    fwrite(character.ptr, 1, character.len, terminal->stream);
    if (c == '\n')
        terminal->has_line_started = false;
    else if (character.len == 1 && c != ' ' && c != ':')
        terminal->has_line_started = true;
    previous[1] = previous[0];
    previous[0] = c;
}

static void put_text(struct terminal *terminal, enum style style, struct str text) {
    bool is_styled = terminal->has_color && style != STYLE_PLAIN && text.len > 0;
    if (is_styled)
        fprintf(terminal->stream, "\033[%sm", style_codes[style]);
    while (text.len > 0) {
        size_t len = text_char_len(text);
        struct str character = str_slice(text, 0, len ? len : 1);
        text = str_slice(text, character.len, text.len);
        if (character.ptr[0] == '\n' || character.ptr[0] == '\t')
            character = STR(" ");
        else if (len == 0 || is_control(character))
            character = STR(REPLACEMENT);
        put_character(terminal, character);
    }
    if (is_styled)
        fputs("\033[0m", terminal->stream);
}

// Standard output and standard error often lead to one place, where their lines must keep order.
static void put_line_break(struct terminal *terminal) {
    put_character(terminal, STR("\n"));
    fflush(terminal->stream);
}

__attribute__((format(printf, 1, 0))) static char *expand(const char *format, va_list arguments) {
    char *text = NULL;
    return allocated(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

void terminal_print(struct terminal *terminal, enum style style, const char *format, ...) {
    terminal_progress_end(terminal);
    // Expanded once more without the format's line breaks, the text differs just where they are.
    char *flat_format = allocated(strdup(format));
    for (char *at = flat_format; (at = strchr(at, '\n'));)
        *at = ' ';
    va_list arguments;
    va_start(arguments, format);
    char *text = expand(format, arguments);
    va_end(arguments);
    va_start(arguments, format);
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
    char *flat = expand(flat_format, arguments);
#pragma GCC diagnostic pop
    va_end(arguments);

    size_t start = 0, end = 0;
    for (; text[end]; end++) {
        if (text[end] == flat[end])
            continue;
        put_text(terminal, style, (struct str){text + start, end - start});
        put_line_break(terminal);
        start = end + 1;
    }
    put_text(terminal, style, (struct str){text + start, end - start});
    free(flat_format);
    free(text);
    free(flat);
}

void terminal_note(struct terminal *terminal, enum style style, const char *label,
                   struct str text) {
    struct str line = {0};
    str_next(&text, '\n', &line);
    terminal_print(terminal, style, "%s:", label);
    terminal_print(terminal, STYLE_PLAIN, " %.*s\n", STR_ARG(line));
    while (str_next(&text, '\n', &line))
        terminal_print(terminal, STYLE_PLAIN, "%*s%.*s\n", (int)strlen(label) + 2, "",
                       STR_ARG(line));
}

void terminal_progress(struct terminal *terminal, const char *format, ...) {
    if (!terminal->is_interactive)
        return;
    terminal_progress_end(terminal);
    va_list arguments;
    va_start(arguments, format);
    char *text = expand(format, arguments);
    va_end(arguments);
    // A line that wraps could not be erased.
    struct winsize size = {0};
    bool has_size = ioctl(fileno(terminal->stream), TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
    size_t columns = has_size ? size.ws_col : USUAL_COLUMNS;
    put_text(terminal, STYLE_FAINT, text_cut(str_from(text), columns - 1));
    free(text);
    fflush(terminal->stream);
    terminal->has_progress = true;
}

void terminal_progress_end(struct terminal *terminal) {
    if (!terminal->has_progress)
        return;
    fputs("\r\033[K", terminal->stream);
    fflush(terminal->stream);
    terminal->has_progress = terminal->has_line_started = false;
}
