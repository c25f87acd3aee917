#include "common/text.h"
#include "server/export/wording.h"

#include <inttypes.h>

enum {
    PER_LEVEL_MAX = 10, // GitHub shows no more of a step's errors, or of its warnings.
    MESSAGE_MAX_BYTES = 4000,
};

// No text can end the line, so none can begin a command of its own.
static void add_escaped(struct buffer *out, struct str text, bool is_property) {
    text = text_cut(text, MESSAGE_MAX_BYTES);
    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i];
        if (c == '%' || c == '\r' || c == '\n' || (is_property && (c == ':' || c == ',')))
            buffer_format(out, "%%%02X", (unsigned)c);
        else
            buffer_add_char(out, (unsigned char)c < ' ' || c == 0x7f ? ' ' : c);
        // The runner's older form of command counts anywhere in a line.
        if (c == '#' && str_starts(str_slice(text, i + 1, text.len), STR("#[")))
            buffer_add_char(out, ' ');
    }
}

static void add_command(struct buffer *out, const char *level, struct str title,
                        struct shown_location location, struct str message) {
    buffer_format(out, "::%s title=", level);
    add_escaped(out, title, true);
    if (location.is_in_checkout) {
        buffer_add(out, STR(",file="));
        add_escaped(out, location.file, true);
        buffer_format(out, ",line=%" PRId64, location.line);
        // GitHub takes columns only within one line, and counts the last one in.
        if (location.end_line == location.line)
            buffer_format(out, ",col=%" PRId64 ",endColumn=%" PRId64, location.column,
                          location.end_column - 1);
        else if (location.end_line > location.line)
            buffer_format(out, ",endLine=%" PRId64, location.end_line);
    }
    buffer_add(out, STR("::"));
    add_escaped(out, message, false);
    if (location.is_approximate)
        add_escaped(out, STR("\n" APPROXIMATE_NOTE), false);
    buffer_add_char(out, '\n');
}

// Marks the race's own line, and up to `*spare` of its other lines.
static void add_race(struct buffer *out, const json_t *race, size_t *spare) {
    SCOPED(arena_release) struct arena arena = {0};
    SCOPED(buffer_release) struct buffer message = {0};
    size_t i;
    const json_t *access;
    json_array_foreach (race_accesses(race), i, access)
        buffer_format(&message, "%.*s\n", STR_ARG(access_sentence(&arena, access)));
    buffer_format(&message, "%.*s\n%.*s", STR_ARG(json_get_str(race, "why")),
                  STR_ARG(shared_url(race)));
    struct str title = race_headline(&arena, race), text = str_trim(buffer_str(&message));
    struct shown_location first = race_location(race);
    add_command(out, "error", title, first, text);
    json_array_foreach (race_accesses(race), i, access) {
        struct shown_location other = access_location(access);
        bool is_marked = is_same_location(other, first);
        if (*spare > 0 && other.is_in_checkout && !is_marked) {
            add_command(out, "error", title, other, text);
            --*spare;
        }
    }
}

void export_annotations(struct buffer *out, const struct export_run *run) {
    SCOPED(arena_release) struct arena arena = {0};
    size_t room = PER_LEVEL_MAX, failing = export_failing_count(run);
    if (export_is_inconclusive(run)) {
        add_command(out, "error", STR("racebook"), NO_LOCATION, export_problem_text(&arena, run));
        room--;
    }
    size_t shown = failing <= room ? failing : room - 1;
    size_t spare = failing <= room ? room - failing : 0;
    for (size_t i = 0; i < shown; i++) {
        SCOPED(json_release) json_t *race = run->race(run->state, i, true);
        add_race(out, race, &spare);
    }
    if (shown < failing)
        add_command(out, "error", STR("racebook"), NO_LOCATION,
                    arena_format(&arena, "%zu more races fail this run.", failing - shown));
    const json_t *warnings = json_object_get(run->head, "warnings");
    for (size_t i = 0; i < json_array_size(warnings) && i < PER_LEVEL_MAX; i++)
        add_command(out, "warning", STR("racebook"), NO_LOCATION,
                    json_str(json_array_get(warnings, i)));
}
