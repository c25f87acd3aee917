#include "common/test_label.h"

struct str test_label(struct arena *arena, const json_t *test) {
    SCOPED(buffer_release) struct buffer text = {0};
    struct str name = json_get_str(test, "case");
    bool is_frame = str_equal(json_get_str(test, "told_by"), STR("frame"));
    buffer_add(&text, json_get_str(test, "program"));
    const char *comma = text.len > 0 ? ", " : "";
    if (name.len > 0)
        buffer_format(&text, is_frame ? "%sin %.*s" : "%scase \"%.*s\"", comma, STR_ARG(name));
    const json_t *candidates = json_object_get(test, "candidates"), *candidate;
    size_t i;
    json_array_foreach (candidates, i, candidate) {
        if (i == 0)
            buffer_format(&text, "%sone of ", comma);
        else
            buffer_add(&text, i + 1 < json_array_size(candidates) ? STR(", ") : STR(" and "));
        buffer_format(&text, "\"%.*s\"", STR_ARG(json_str(candidate)));
    }
    if (json_array_size(candidates) > 0)
        buffer_add(&text, STR(", which may have run at once"));
    if (json_is_integer(json_object_get(test, "seed")))
        buffer_format(&text, "%sseed %lld", text.len > 0 ? ", " : "",
                      (long long)json_get_int(test, "seed"));
    if (json_get_bool(test, "on_purpose"))
        buffer_add(&text, STR(" (races on purpose)"));
    return arena_copy(arena, buffer_str(&text));
}

static void add_on_one_line(struct buffer *out, const char *indent, struct str text) {
    buffer_add(out, str_from(indent));
    for (size_t i = 0; i < text.len; i++)
        buffer_add_char(out, text.ptr[i] == '\n' ? ' ' : text.ptr[i]);
    buffer_add_char(out, '\n');
}

struct str tests_text(struct arena *arena, const json_t *race, size_t most) {
    SCOPED(buffer_release) struct buffer text = {0};
    const json_t *tests = json_object_get(race, "tests");
    size_t count = json_array_size(tests);
    for (size_t i = 0; i < count && i < most; i++) {
        const json_t *test = json_array_get(tests, i);
        add_on_one_line(&text, "", test_label(arena, test));
        if (json_get_str(test, "command").len > 0)
            add_on_one_line(&text, "  ", json_get_str(test, "command"));
    }
    if (count > most)
        buffer_format(&text, "and %zu more\n", count - most);
    return arena_copy(arena, buffer_str(&text));
}
