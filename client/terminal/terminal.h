// Text for people. Whatever is printed, no escape sequence and no CI workflow command gets through:
// the only escapes are those of the styles, and only on a terminal that wants colour.
#pragma once

#include "common/attributes.h"
#include "common/str.h"

#include <stdio.h>

enum style {
    STYLE_PLAIN,
    STYLE_STRONG,
    STYLE_FAINT,
    STYLE_BAD,
    STYLE_WARNING,
    STYLE_GOOD,
    STYLE_ACCENT,
};

struct terminal {
    FILE *stream;
    bool is_interactive, has_color;
    bool has_progress;     // A progress line is showing.
    bool has_line_started; // With more than blanks.
    char previous[2];      // The last characters printed, latest first.
};

struct terminal terminal_open(FILE *stream);
// A line break is kept if the format has it, and is a space if an argument has it.
PRINTF(3) void terminal_print(struct terminal *terminal, enum style style, const char *format, ...);
// "label: text" with the label in `style`, then a line break. Further lines of `text` are indented.
void terminal_note(struct terminal *terminal, enum style style, const char *label, struct str text);
// Shows a line that the next output replaces. Does nothing unless the stream is a terminal.
PRINTF(2) void terminal_progress(struct terminal *terminal, const char *format, ...);
void terminal_progress_end(struct terminal *terminal);
