#include "server/symbols/wire.h"

#include "tests/unit/check.h"

static void test_answers_survive_and_cuts_show(void **state) {
    (void)state;
    SCOPED(arena_release) struct arena arena = {0};
    SCOPED(buffer_release) struct buffer bytes = {0};
    struct answer sent = {.follows_call = true};
    VEC_PUSH(
        &arena, &sent.places,
        (struct code_place){.symbol = STR("f\n\033[2J"), .file = STR("a.c"), .line = UINT32_MAX});
    wire_put_answer(&bytes, &sent);

    struct answer got = {0};
    struct str in = buffer_str(&bytes);
    assert_true(wire_get_answer(&arena, &in, &got));
    assert_true(in.len == 0 && got.follows_call && got.places.count == 1);
    CHECK_STR(got.places.items[0].symbol, "f??[2J", "control characters");
    CHECK_STR(got.places.items[0].file, "a.c", "file");
    assert_int_equal(got.places.items[0].line, UINT32_MAX);

    for (size_t len = 0; len < bytes.len; len++) {
        in = str_slice(buffer_str(&bytes), 0, len);
        CHECK(!wire_get_answer(&arena, &in, &got), "cut at %zu", len);
    }
}

static void test_a_false_count_allocates_nothing(void **state) {
    (void)state;
    SCOPED(arena_release) struct arena arena = {0};
    struct answer got = {0};
    struct str in = STR("\0\0\0\0pppppppppppp\0");
    assert_false(wire_get_answer(&arena, &in, &got));
    assert_int_equal(got.places.count, 0);
}

static void test_malformed_numbers(void **state) {
    (void)state;
    const struct {
        const char *name;
        struct str bytes;
        bool ok;
    } cases[] = {
        {"64 bits", STR("\0pppppppppppppppp\0\0\0\0"), true},
        {"65 bits", STR("\0ppppppppppppppppb\0\0\0\0"), false},
        {"no digit", STR("\0q\0\0\0\0"), false},
    };
    SCOPED(arena_release) struct arena arena = {0};
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct str in = cases[i].bytes;
        struct question got;
        CHECK(wire_get_question(&arena, &in, &got) == cases[i].ok, "%s", cases[i].name);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_answers_survive_and_cuts_show),
        cmocka_unit_test(test_a_false_count_allocates_nothing),
        cmocka_unit_test(test_malformed_numbers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
