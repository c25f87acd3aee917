#include "server/source/code.h"
#include "common/limits.h"
#include "tests/unit/check.h"

static bool has_source(UNUSED void *context, struct str hash) {
    return str_equal(hash, STR("stored"));
}

static bool read_source(void *context, UNUSED struct arena *arena, struct str hash,
                        struct str *bytes) {
    *bytes = STR("int n;");
    return has_source(context, hash);
}

static void test_a_file_past_the_limit_is_not_passed_over_in_silence(UNUSED void **state) {
    SCOPED(arena_release) struct arena arena = {0};
    struct code code = {.arena = &arena, .read_source = read_source, .has_source = has_source};
    const struct tree_file first = {.path = STR("a.c"), .hash = STR("stored")};
    const struct tree_file unsent = {.path = STR("b.c"), .hash = STR("not stored")};
    const struct tree_file last = {.path = STR("c.c"), .hash = STR("stored")};
    CHECK(code_source(&code, &first), "within the limit");
    code.source_bytes = RUN_MAX_SOURCE_BYTES;
    CHECK(code_source(&code, &first) && !code_source(&code, &unsent) && !code.has_unread_sources,
          "neither takes more memory");
    CHECK(!code_source(&code, &last) && code.has_unread_sources, "past the limit");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_file_past_the_limit_is_not_passed_over_in_silence),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
