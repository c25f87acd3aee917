#include "client/context/dune.h"

#include "common/buffer.h"
#include "tests/unit/check.h"

static struct str lines_of(struct arena *arena, const char *folder, struct str text) {
    static const char *const known[] = {"lib", "lib/ext", "lib/ext/deep", "lib/gen", "vendor"};
    struct map folders = {0};
    for (size_t i = 0; i < COUNT(known); i++)
        map_add(arena, &folders, str_from(known[i]));
    str_vec lines = {0};
    dune_add_lines(arena, text, str_from(folder), &folders, &lines);
    struct str joined = STR("");
    VEC_EACH (line, &lines)
        joined = arena_format(arena, "%s%s;", joined.ptr, line->ptr);
    return joined;
}

static void test_stanzas(void **state) {
    (void)state;
    static const struct {
        const char *folder, *text, *want;
    } cases[] = {
        {"lib", "(library (public_name shop-core) (name core))", "library core lib;"},
        {".", "(library\n (public_name shop))", "library shop .;"},
        {"lib", "(library (name \"a\")) (library (name b))", "library a lib;library b lib;"},
        {"lib", "(library (name a) (wrapped false))", "unwrapped lib;"},
        {"lib", "(library (name a) (wrapped (transition \"soon)\")))", "library a lib;"},
        {"lib", "; (library (name old))\n(executable (name main))", ""},
        {"lib", "(rule (echo \"\\\"(library (name no))\")) (library (name a))", "library a lib;"},
        {"lib", "(rule (echo \"\\| one \" )\n)) (library (name a))", "library a lib;"},
        {"lib", "(library (foreign_stubs (names x)) (name \"a b\"))", ""},
        {".", "(vendored_dirs vendor missing)", "vendored vendor;"},
        {"lib", "(vendored_dirs *)", "vendored lib/ext;vendored lib/gen;"},
        {"lib", "(vendored_dirs (* \\ gen))", "vendored lib/ext;"},
        {".", "(data_only_dirs vendor)", ""},
        {".", "(subdir lib/ext (vendored_dirs deep) (library (name e)))",
         "vendored lib/ext/deep;library e lib/ext;"},
        {"lib", "(library (name", ""},
        {"lib", "() (()) \"\\", ""},
    };
    SCOPED(arena_release) struct arena arena = {0};
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct str got = lines_of(&arena, cases[i].folder, str_from(cases[i].text));
        CHECK_STR(got, cases[i].want, cases[i].text);
    }
}

static void test_deep_nesting_keeps_what_came_before(void **state) {
    (void)state;
    SCOPED(arena_release) struct arena arena = {0};
    SCOPED(buffer_release) struct buffer text = {0};
    buffer_add(&text, STR("(library (name a))\0"));
    for (int i = 0; i < 1000000; i++)
        buffer_add_char(&text, '(');
    struct str got = lines_of(&arena, "lib", buffer_str(&text));
    CHECK_STR(got, "library a lib;", "deep nesting");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_stanzas),
                                       cmocka_unit_test(test_deep_nesting_keeps_what_came_before)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
