#include "client/capture/recorded_tests.h"

#include "common/buffer.h"

#include <string.h>

#define FORMAT "tests 1"

enum { FIELD_COUNT = 8, KEPT_MAX_BYTES = 1 << 20 };

struct fields {
    struct str *all[FIELD_COUNT];
};

static struct fields fields_of(struct recorded_test *test) {
    return (struct fields){{&test->program, &test->name, &test->shown, &test->command, &test->wider,
                            &test->file, &test->place, &test->is_announced}};
}

struct str recorded_test_key(struct arena *arena, const struct recorded_test *test) {
    return arena_format(arena, "%.*s\n%.*s\n%.*s", STR_ARG(test->program), STR_ARG(test->name),
                        STR_ARG(test->shown));
}

void recorded_tests_add(struct arena *arena, struct recorded_tests *tests,
                        struct recorded_test test) {
    SCOPED(arena_release) struct arena scratch = {0};
    if (!map_add(arena, &tests->keys, recorded_test_key(&scratch, &test)))
        return;
    struct fields fields = fields_of(&test);
    for (size_t i = 0; i < FIELD_COUNT; i++)
        *fields.all[i] = arena_copy(arena, *fields.all[i]);
    VEC_PUSH(arena, &tests->reporting, test);
}

// The newest come first. Commands are any bytes but NUL, so that is what parts the fields.
struct str recorded_tests_text(struct arena *arena, const recorded_test_vec *tests) {
    SCOPED(buffer_release) struct buffer out = {0};
    buffer_add(&out, STR(FORMAT "\0"));
    for (size_t left = tests->count; left > 0 && out.len < KEPT_MAX_BYTES; left--) {
        struct fields fields = fields_of(&tests->items[left - 1]);
        for (size_t i = 0; i < FIELD_COUNT; i++) {
            buffer_add(&out, *fields.all[i]);
            buffer_add_char(&out, '\0');
        }
    }
    return arena_copy(arena, buffer_str(&out));
}

recorded_test_vec recorded_tests_parse(struct arena *arena, struct str text) {
    recorded_test_vec newest_first = {0}, tests = {0};
    // A text that is cut short would end in part of a command.
    bool is_whole = str_eat(&text, STR(FORMAT "\0")) && str_ends(text, STR("\0"));
    while (is_whole && text.len > 0) {
        struct recorded_test test;
        struct fields fields = fields_of(&test);
        for (size_t i = 0; i < FIELD_COUNT; i++)
            is_whole &= str_next(&text, '\0', fields.all[i]);
        if (is_whole)
            VEC_PUSH(arena, &newest_first, test);
    }
    for (size_t left = newest_first.count; left > 0; left--)
        VEC_PUSH(arena, &tests, newest_first.items[left - 1]);
    return tests;
}
