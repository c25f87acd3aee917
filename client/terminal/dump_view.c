#include "client/terminal/dump_view.h"

#include "client/terminal/report_view.h"
#include "client/terminal/words.h"
#include "common/text.h"

#include <string.h>

enum { THREADS_NAMED = 4, FRAMES_SHOWN = 24, NAME_MAX_BYTES = 160 };

// The position of the innermost frame that is somebody's own code, or else the number of frames.
static size_t first_own(const json_t *frames) {
    size_t at = 0;
    while (at < json_array_size(frames) && frame_is_system(json_array_get(frames, at)))
        at++;
    return at;
}

static bool has_own_code(const json_t *stack) {
    const json_t *frames = json_object_get(stack, "frames");
    return first_own(frames) < json_array_size(frames);
}

static struct str name_of(const json_t *frame) {
    struct str name = json_get_str(frame, *field(frame, "function") ? "function" : "symbol");
    if (!str_eat(&name, STR("__interceptor_")))
        str_eat(&name, STR("___interceptor_"));
    return name;
}

// What the program's own code called says what it waits for. OCaml calls C by way of assembly code.
static size_t find_called(const json_t *frames, size_t own) {
    for (size_t at = own; at-- > 0;) {
        struct str name = name_of(json_array_get(frames, at));
        if (name.len > 0 && !str_starts(name, STR("caml_c_call")))
            return at;
    }
    return SIZE_MAX;
}

static void print_threads(struct terminal *out, const json_t *stack) {
    const json_t *threads = json_object_get(stack, "threads");
    size_t count = json_array_size(threads);
    terminal_print(out, STYLE_ACCENT, "   --> ");
    for (size_t i = 0; i < count && i < THREADS_NAMED; i++)
        terminal_print(out, STYLE_STRONG, "%s%.*s", i > 0 ? ", " : "",
                       STR_ARG(json_str(json_array_get(threads, i))));
    if (count > THREADS_NAMED)
        terminal_print(out, STYLE_STRONG, " and %zu more", count - THREADS_NAMED);
    terminal_print(out, STYLE_PLAIN, "\n");
}

static void print_aside(struct terminal *out, const char *text) {
    terminal_print(out, STYLE_ACCENT, "    | ");
    terminal_print(out, STYLE_FAINT, "%s\n", text);
}

static void print_frame(struct terminal *out, const json_t *frame, bool is_first, size_t count) {
    struct str name = name_of(frame), cut = text_cut(name, NAME_MAX_BYTES);
    terminal_print(out, STYLE_ACCENT, "    | ");
    terminal_print(out, STYLE_FAINT, "%6s ", is_first ? "in" : "from");
    terminal_print(out, STYLE_PLAIN, "%.*s%s  ", STR_ARG(cut),
                   name.len == 0        ? "(unknown function)"
                   : cut.len < name.len ? "..."
                                        : "");
    terminal_print(out, STYLE_FAINT, "%s", json_get_bool(frame, "approximate") ? "near " : "");
    if (*field(frame, "module"))
        report_view_print_place(out, STYLE_FAINT, frame);
    else
        terminal_print(out, STYLE_FAINT, "at an address that is in no file");
    if (strcmp(field(frame, "owner"), "dependency") == 0 && *field(frame, "library"))
        terminal_print(out, STYLE_FAINT, " (in %s)", field(frame, "library"));
    if (count > 1)
        terminal_print(out, STYLE_FAINT, "  (%zu times)", count);
    terminal_print(out, STYLE_PLAIN, "\n");
}

// Of the runtime's frames, those above a crash are shown, and otherwise only the one that was
// called.
static void print_stack(struct terminal *out, const json_t *stack, bool is_crash) {
    const json_t *frames = json_object_get(stack, "frames");
    size_t own = first_own(frames), called = find_called(frames, own), shown = 0, at = 0;
    size_t count = json_array_size(frames);
    print_threads(out, stack);
    for (size_t repeats; at < count && shown < FRAMES_SHOWN; at += repeats) {
        const json_t *frame = json_array_get(frames, at);
        for (repeats = 1; json_equal(frame, json_array_get(frames, at + repeats));)
            repeats++;
        bool is_telling = at == called || (at < own && is_crash &&
                                           (name_of(frame).len > 0 || !*field(frame, "module")));
        if (!frame_is_system(frame) || is_telling || own == count)
            print_frame(out, frame, shown++ == 0, repeats);
    }
    if (count == 0)
        print_aside(out, "its stack could not be read");
    else if (at < count || json_get_bool(stack, "cut_off"))
        print_aside(out, "   ... and more frames");
}

static void print_dump(struct terminal *out, const json_t *dump) {
    const json_t *stacks = json_object_get(dump, "stacks"), *stack;
    bool is_crash = strcmp(field(dump, "cause"), "crash") == 0, has_any_own = false;
    size_t i, idle_count = 0;
    json_array_foreach (stacks, i, stack)
        has_any_own |= has_own_code(stack);
    terminal_print(out, STYLE_BAD, "%s", is_crash ? "crash" : "hang");
    terminal_print(out, STYLE_STRONG, ": %s\n", field(dump, "title"));
    json_array_foreach (stacks, i, stack) {
        if (has_own_code(stack) || !has_any_own ||
            json_array_size(json_object_get(stack, "frames")) == 0)
            print_stack(out, stack, is_crash);
        else
            idle_count += json_array_size(json_object_get(stack, "threads"));
    }
    if (idle_count > 0) {
        terminal_print(out, STYLE_ACCENT, "    = ");
        terminal_print(out, STYLE_FAINT, "and %zu thread%s with only the runtime's frames\n",
                       idle_count, plural((long long)idle_count));
    }
    terminal_print(out, STYLE_PLAIN, "\n");
}

void dump_view_print(struct terminal *out, const json_t *dumps) {
    size_t i;
    const json_t *dump;
    json_array_foreach (dumps, i, dump)
        print_dump(out, dump);
}
