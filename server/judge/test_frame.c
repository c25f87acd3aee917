#include "server/judge/test_frame.h"

#include <ctype.h>

// Whether the text has the word "test" or "tests": "test_bank.ml", "BankTest", but not "latest".
static bool says_test(struct str text) {
    for (size_t at = 0; at + 4 <= text.len; at++) {
        bool follows_letter = at > 0 && isalpha((unsigned char)text.ptr[at - 1]);
        struct str rest = str_slice(text, at + 4, text.len);
        str_eat(&rest, STR("s"));
        if ((!follows_letter || text.ptr[at] == 'T') &&
            str_equal_fold(str_slice(text, at, at + 4), STR("test")) &&
            (rest.len == 0 || !islower((unsigned char)rest.ptr[0])))
            return true;
    }
    return false;
}

static bool is_named_as_test(const struct attribution *frame) {
    struct str bare = frame->name.bare;
    return says_test(bare) && !str_ends(bare, STR("tests")) && !str_ends(bare, STR("Tests"));
}

static bool is_entry(const struct attribution *frame) {
    return frame->name.bare.len == 0
               ? !frame->name.is_closure
               : str_equal(frame->name.bare, STR("main")) ||
                     (frame->name.is_ocaml && str_equal(frame->name.bare, STR("entry")));
}

// A framework's own code may be in the checkout, or with no checkout look as if it were.
static bool is_frameworks(const struct attribution *frame) {
    static const char *const starts[] = {
        "testing::", "Catch::", "doctest::", "boost::",      "Alcotest",
        "QCheck",    "OUnit",   "Ppx_",      "RUN_ALL_TESTS"};
    for (size_t i = 0; i < COUNT(starts); i++)
        if (str_starts(frame->name.stable, str_from(starts[i])))
            return true;
    return str_contains(frame->path, STR("gtest"));
}

// The outermost frame that is named like a test, or else the outermost in a test's file. The
// program's main file comes before others, which are more often those of helpers.
static const struct attribution *find_frame(const struct attribution *attributions,
                                            const struct stack *stack) {
    const struct attribution *entry = NULL, *in_main_file = NULL, *in_file = NULL;
    for (size_t i = stack->frames.count; i-- > 0;) {
        const struct attribution *frame = &attributions[stack->frames.items[i]->index];
        if (frame->owner != OWNER_PROJECT || is_frameworks(frame))
            continue;
        if (is_entry(frame)) {
            entry = frame;
            continue;
        }
        if (is_named_as_test(frame))
            return frame;
        // Without a checkout, the folders above the project's could have any names.
        struct str path = frame->file ? frame->path : str_after_last(frame->path, '/');
        if (!frame->name.in_executable && !says_test(path))
            continue;
        in_file = in_file ? in_file : frame;
        if (!in_main_file && entry && str_equal(entry->path, frame->path))
            in_main_file = frame;
    }
    return in_main_file ? in_main_file : in_file;
}

// GoogleTest's TEST(Bank, AtOnce) is Bank_AtOnce_Test::TestBody.
static struct str name_of(struct arena *arena, const struct attribution *frame) {
    struct str name = frame->name.stable, test = name, suite;
    if (str_eat_end(&test, STR("_Test::TestBody"))) {
        test = str_after_last(test, ':');
        if (str_next(&test, '_', &suite) && test.len > 0 && !str_contains(test, STR("_")))
            return arena_format(arena, "%.*s.%.*s", STR_ARG(suite), STR_ARG(test));
    }
    return name_with_place(arena, name, frame->path, frame->line);
}

static void add_frame(struct arena *arena, struct test *test,
                      const struct attribution *attributions, const struct stack *stack) {
    const struct attribution *frame = stack ? find_frame(attributions, stack) : NULL;
    if (frame)
        test_add_case(arena, test, (struct test_case){.name = name_of(arena, frame)});
}

struct test test_of_frames(struct arena *arena, const struct attribution *attributions,
                           const struct report *report) {
    struct test accessing = {.told_by = TOLD_BY_FRAME}, spawning = accessing;
    for (size_t i = 0; i < report->section_count && accessing.cases.count == 0; i++) {
        const struct section *section = &report->sections[i];
        if (!str_contains(section->header, STR("main thread")))
            continue;
        if (section->kind == SECTION_THREAD)
            add_frame(arena, &spawning, attributions, section->stack);
        else if (section_is_key(report, section))
            add_frame(arena, &accessing, attributions, section->stack);
    }
    return accessing.cases.count > 0 ? accessing : spawning;
}
