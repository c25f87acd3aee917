#include "client/terminal/report_view.h"

#include "client/terminal/words.h"
#include "common/text.h"

#include <string.h>

enum {
    MIN_GUTTER = 3,
    BRIEF_CALLERS = 2,
    BRIEF_NAME_BYTES = 100, // A C++ name can fill a screen.
    SOURCE_LINE_BYTES = 160,
    MARKS_BESIDE_LABEL = 64, // After more, the label gets a line of its own.
    CONTEXT_LINES = 3,
    REMARK_WIDTH = 88,
};

struct report_view report_view_open(struct terminal *out, const json_t *report, bool is_full) {
    struct report_view view = {out, report, is_full, MIN_GUTTER};
    size_t i;
    const json_t *access;
    json_array_foreach (json_object_get(report, "accesses"), i, access) {
        long long last = number(json_object_get(access, "source"), "line") + CONTEXT_LINES;
        int digits = snprintf(NULL, 0, "%lld", last);
        view.gutter = digits > view.gutter ? digits : view.gutter;
    }
    return view;
}

void report_view_remark(const struct report_view *view, const char *label, struct str text) {
    bool is_first = true;
    for (struct str line; str_next(&text, '\n', &line); is_first = false) {
        terminal_print(view->out, STYLE_ACCENT, "%*s %c ", view->gutter, "", is_first ? '=' : ' ');
        terminal_print(view->out, STYLE_STRONG, "%*s%c", (int)strlen(label), is_first ? label : "",
                       is_first ? ':' : ' ');
        terminal_print(view->out, STYLE_PLAIN, " %.*s\n", STR_ARG(line));
    }
}

void report_view_print_place(struct terminal *out, enum style style, const json_t *frame) {
    struct str module = str_after_last(json_get_str(frame, "module"), '/');
    if (*field(frame, "file") && number(frame, "line") > 0)
        terminal_print(out, style, "%s:%lld", field(frame, "file"), number(frame, "line"));
    else if (*field(frame, "file") || module.len == 0)
        terminal_print(out, style, "%s",
                       *field(frame, "file") ? field(frame, "file") : "(no file)");
    else
        terminal_print(out, style, "%.*s+%s", STR_ARG(module), field(frame, "offset"));
}

static void print_gutter(const struct report_view *view) {
    terminal_print(view->out, STYLE_ACCENT, "%*s | ", view->gutter, "");
}

static void print_empty_line(const struct report_view *view) {
    terminal_print(view->out, STYLE_ACCENT, "%*s |\n", view->gutter, "");
}

// A closure is named as in "Stats.(fun at stats.ml:5)", and its place is printed beside it anyway.
static void print_name(const struct report_view *view, const json_t *frame) {
    struct str name = json_get_str(frame, "function");
    size_t place = str_ends(name, STR(")")) ? str_find(name, STR("(fun at ")) : STR_NOWHERE;
    name = name.len ? str_slice(name, 0, place) : STR("(unknown function)");
    struct str cut = text_cut(name, view->is_full ? name.len : BRIEF_NAME_BYTES);
    const char *ending = cut.len < name.len ? "..." : place != STR_NOWHERE ? "(fun)" : "";
    terminal_print(view->out, STYLE_PLAIN, "%.*s%s", STR_ARG(cut), ending);
}

static bool is_owned_by(const json_t *frame, const char *owner) {
    return strcmp(field(frame, "owner"), owner) == 0;
}

bool frame_is_system(const json_t *frame) {
    return is_owned_by(frame, "runtime") || is_owned_by(frame, "stdlib");
}

static void print_frame(const struct report_view *view, const char *lead, const json_t *frame) {
    print_gutter(view);
    terminal_print(view->out, STYLE_FAINT, "%6s ", lead);
    print_name(view, frame);
    if (!frame_is_system(frame)) {
        terminal_print(view->out, STYLE_PLAIN, "  ");
        report_view_print_place(view->out, STYLE_FAINT, frame);
    }
    if (is_owned_by(frame, "dependency") && *field(frame, "library"))
        terminal_print(view->out, STYLE_FAINT, " (in %s)", field(frame, "library"));
}

static void print_folded(const struct report_view *view, size_t count) {
    if (count > 0)
        terminal_print(view->out, STYLE_FAINT, "  (+%zu frame%s)", count, plural((long long)count));
    terminal_print(view->out, STYLE_PLAIN, "\n");
}

// Above the site, the function that it called says what was touched. Those it called in turn matter
// only if they are somebody's own code.
static void print_callees(const struct report_view *view, const json_t *frames, size_t site) {
    size_t called = site - 1;
    // OCaml calls C by way of its own assembly code.
    while (called > 0 && called < site &&
           str_starts(json_get_str(json_array_get(frames, called), "function"), STR("caml_c_call")))
        called--;
    for (size_t i = 0; i < site; i++) {
        const json_t *frame = json_array_get(frames, i);
        if (i == called || (!frame_is_system(frame) && (view->is_full || i == 0))) {
            print_frame(view, "inside", frame);
            print_folded(view, 0);
        }
    }
}

// Each line ends with the number of frames that are folded below it.
static void print_callers(const struct report_view *view, const json_t *frames, size_t first) {
    size_t shown = 0, folded = 0;
    for (size_t i = first; i < json_array_size(frames); i++) {
        const json_t *frame = json_array_get(frames, i);
        if (frame_is_system(frame) || (!view->is_full && shown == BRIEF_CALLERS)) {
            folded++;
            continue;
        }
        if (shown++ > 0)
            print_folded(view, view->is_full ? folded : 0);
        folded = 0;
        print_frame(view, "from", frame);
    }
    if (shown > 0)
        print_folded(view, view->is_full ? folded : 0);
}

static struct str source_line(const json_t *source, long long line) {
    long long index = line - number(source, "first_line");
    return json_str(index < 0 ? NULL
                              : json_array_get(json_object_get(source, "lines"), (size_t)index));
}

static int width_of(struct str text) {
    int width = 0;
    for (size_t i = 0; i < text.len; i++)
        width += ((unsigned char)text.ptr[i] & 0xc0) != 0x80;
    return width;
}

static struct str shown_part(const struct report_view *view, struct str line) {
    return text_cut(view->is_full ? line : str_trim(line), SOURCE_LINE_BYTES);
}

static void print_source(const struct report_view *view, const json_t *source, long long from,
                         long long to) {
    for (long long line = from; line <= to; line++) {
        struct str text = source_line(source, line);
        if (!text.ptr)
            continue;
        terminal_print(view->out, STYLE_ACCENT, "%*lld | ", view->gutter, line);
        text = shown_part(view, text);
        terminal_print(view->out, STYLE_PLAIN, "%.*s\n", STR_ARG(text));
    }
}

// What happened there, as "previous atomic write by domain T1, holding M3".
static void print_label(const struct report_view *view, enum style style, const json_t *section) {
    struct str header = str_trim(json_get_str(section, "header"));
    str_eat_end(&header, STR(":"));
    str_eat_end(&header, STR(" at"));
    if (!*field(section, "operation")) {
        // A report of a misused mutex has stacks with no header, and an "and" between them.
        const char *ending = header.len == 0                 ? "here"
                             : str_equal(header, STR("and")) ? " here"
                                                             : "";
        terminal_print(view->out, style, "%.*s%s\n", STR_ARG(header), ending);
        return;
    }
    terminal_print(view->out, style, "%s%s%s by %s",
                   str_starts(header, STR("Previous")) ? "previous " : "",
                   json_get_bool(section, "atomic") ? "atomic " : "", field(section, "operation"),
                   *field(section, "thread") ? field(section, "thread") : "an unknown thread");
    size_t i;
    const json_t *lock;
    json_array_foreach (json_object_get(section, "locks"), i, lock)
        terminal_print(view->out, style, "%s %s%s", i == 0 ? ", holding" : " and",
                       field(lock, "id"), json_get_bool(lock, "write") ? "" : " for reading");
    terminal_print(view->out, style, "\n");
}

// The bytes before a column, which counts characters from 1.
static size_t offset_of(struct str line, long long column) {
    size_t at = 0;
    for (; at < line.len && (((unsigned char)line.ptr[at] & 0xc0) == 0x80 || --column > 0); at++)
        continue;
    return at;
}

// The part of the access's line that is its expression; all of it where that is not known.
static struct str marked_part(const json_t *source, struct str line) {
    if (number(source, "column") == 0 || number(source, "end_line") == 0)
        return str_trim(line);
    bool ends_here = number(source, "end_line") == number(source, "line");
    return str_trim(
        str_slice(line, offset_of(line, number(source, "column")),
                  ends_here ? offset_of(line, number(source, "end_column")) : line.len));
}

// Underlines the access, and says what happened there.
static void print_marks(const struct report_view *view, const json_t *access, bool is_first) {
    const json_t *source = json_object_get(access, "source");
    enum style style = is_first ? STYLE_BAD : STYLE_WARNING;
    struct str line = source_line(source, number(source, "line"));
    struct str part = marked_part(source, line);
    struct str shown = shown_part(view, line);
    SCOPED(buffer_release) struct buffer marks = {0};
    if (part.len > 0 && part.ptr < shown.ptr + shown.len) {
        size_t start = (size_t)(part.ptr - shown.ptr);
        buffer_format(&marks, "%*s", width_of(str_slice(shown, 0, start)), "");
        for (int i = width_of(str_slice(shown, start, start + part.len)); i > 0; i--)
            buffer_add_char(&marks, is_first ? '^' : '-');
    }
    print_gutter(view);
    if (marks.len > MARKS_BESIDE_LABEL) {
        terminal_print(view->out, style, "%s\n", marks.ptr);
        print_gutter(view);
    } else if (marks.len > 0) {
        terminal_print(view->out, style, "%s ", marks.ptr);
    }
    print_label(view, style, access);
}

static size_t site_index(const json_t *section) {
    return (size_t)json_get_int(section, "site");
}

static const json_t *site_frame(const json_t *section) {
    return json_array_get(json_object_get(section, "frames"), site_index(section));
}

static void print_heading(const struct report_view *view, const json_t *section) {
    const json_t *frame = site_frame(section), *source = json_object_get(section, "source");
    terminal_print(view->out, STYLE_ACCENT, "%*s--> ", view->gutter, "");
    if (!frame) {
        terminal_print(view->out, STYLE_FAINT, "ThreadSanitizer lost this stack\n");
        return;
    }
    report_view_print_place(view->out, STYLE_STRONG, json_is_object(source) ? source : frame);
    terminal_print(view->out, STYLE_FAINT, " in ");
    print_name(view, frame);
    if (!is_owned_by(frame, "project"))
        terminal_print(view->out, STYLE_FAINT, " (in %s)",
                       field(frame, *field(frame, "library") ? "library" : "owner"));
    terminal_print(view->out, STYLE_PLAIN, "\n");
}

static bool is_same_place(const json_t *a, const json_t *b) {
    return number(a, "line") > 0 && number(a, "line") == number(b, "line") &&
           strcmp(field(a, "file"), field(b, "file")) == 0;
}

// Whether a brief view would show the same frames for both.
static bool has_same_stack(const json_t *a, const json_t *b) {
    if (!site_frame(a) || !site_frame(b) || site_index(a) != site_index(b))
        return false;
    const json_t *frames = json_object_get(a, "frames"), *others = json_object_get(b, "frames");
    size_t callers = 0;
    for (size_t i = 0; callers < BRIEF_CALLERS; i++) {
        const json_t *frame = json_array_get(frames, i), *other = json_array_get(others, i);
        if (!frame || !other)
            return frame == other;
        if (!is_same_place(frame, other) && !json_equal(frame, other))
            return false;
        callers += i > site_index(a) && !frame_is_system(frame);
    }
    return true;
}

// A brief view prints a line or a stack that two accesses share only once.
static void print_access(const struct report_view *view, const json_t *accesses, size_t index) {
    const json_t *access = json_array_get(accesses, index);
    const json_t *before = index > 0 ? json_array_get(accesses, index - 1) : NULL;
    const json_t *after = json_array_get(accesses, index + 1);
    const json_t *source = json_object_get(access, "source");
    long long line = number(source, "line"), context = view->is_full ? CONTEXT_LINES : 0;
    if (before && view->is_full)
        print_empty_line(view);
    if (view->is_full || !is_same_place(site_frame(access), site_frame(before))) {
        print_heading(view, access);
        print_source(view, source, line - context, line);
    }
    print_marks(view, access, index == 0);
    print_source(view, source, line + 1, line + context);
    if (site_frame(access) && (view->is_full || !has_same_stack(access, after))) {
        print_callees(view, json_object_get(access, "frames"), site_index(access));
        print_callers(view, json_object_get(access, "frames"), site_index(access) + 1);
    }
}

bool report_view_shows(const struct report_view *view, const json_t *site) {
    size_t i;
    const json_t *access;
    json_array_foreach (json_object_get(view->report, "accesses"), i, access) {
        const json_t *frame = site_frame(access);
        bool has_its_name = !*field(frame, "function") ||
                            strcmp(field(site, "function"), field(frame, "function")) == 0;
        if (number(site, "line") == 0 ? has_its_name
                                      : is_same_place(site, frame) ||
                                            is_same_place(site, json_object_get(access, "source")))
            return true;
    }
    return false;
}

static void print_other_section(const struct report_view *view, const json_t *section) {
    print_empty_line(view);
    print_gutter(view);
    print_label(view, STYLE_STRONG, section);
    print_callers(view, json_object_get(section, "frames"), 0);
}

// Most frames that lack a symbol lack it for one reason, so the first says it for all.
static struct str why_unresolved(const struct report_view *view) {
    size_t i, j;
    const json_t *access, *frame;
    json_array_foreach (json_object_get(view->report, "accesses"), i, access)
        json_array_foreach (json_object_get(access, "frames"), j, frame)
            if (*field(frame, "unresolved") &&
                (j == site_index(access) || (view->is_full && !frame_is_system(frame))))
                return json_get_str(frame, "unresolved");
    return STR("");
}

static void print_wrapped_remark(const struct report_view *view, const char *label,
                                 struct str text) {
    SCOPED(buffer_release) struct buffer lines = {0};
    while (text.len > 0) {
        size_t end = text.len > REMARK_WIDTH
                         ? str_find_last(str_slice(text, 0, REMARK_WIDTH), STR(" "))
                         : STR_NOWHERE;
        buffer_format(&lines, "%.*s\n", STR_ARG(str_slice(text, 0, end)));
        text = str_trim(str_slice(text, end, text.len));
    }
    report_view_remark(view, label, buffer_str(&lines));
}

void report_view_print(const struct report_view *view) {
    size_t i;
    const json_t *accesses = json_object_get(view->report, "accesses"), *section;
    bool is_approximate = false;
    json_array_foreach (accesses, i, section) {
        print_access(view, accesses, i);
        is_approximate |=
            json_get_bool(json_object_get(section, "source"), "approximate") ||
            (json_get_bool(section, "approximate") && number(site_frame(section), "line") > 0);
    }
    json_array_foreach (json_object_get(view->report, "sections"), i, section)
        if (view->is_full)
            print_other_section(view, section);
    if (view->is_full && json_array_size(accesses) > 0)
        print_empty_line(view);
    if (is_approximate)
        report_view_remark(view, "note",
                           STR("The line is ThreadSanitizer's guess: the access is near it."));
    json_array_foreach (json_object_get(view->report, "notes"), i, section)
        print_wrapped_remark(view, "note", json_str(section));
    if (json_get_bool(view->report, "cut_off"))
        report_view_remark(view, "note", STR("The log ends before this report does."));
    report_view_remark(view, "note", why_unresolved(view));
}
