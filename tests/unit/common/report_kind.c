#include "common/report_kind.h"

#include "tests/unit/check.h"

static void test_kinds(void **state) {
    (void)state;
    static const struct {
        const char *text, *suppression;
        bool is_data_race, is_plain_race, is_deadlock, is_thread_leak;
    } cases[] = {
        {"data race", "race", .is_data_race = true, .is_plain_race = true},
        {"data race on vptr (ctor/dtor vs virtual call)", "race", .is_data_race = true},
        {"heap-use-after-free", .suppression = "race"},
        {"race on external object", .suppression = "race"},
        {"Swift access race", .suppression = "race"},
        {"thread leak", "thread", .is_thread_leak = true},
        {"double lock of a mutex", .suppression = "mutex"},
        {"signal-unsafe call inside of a signal", .suppression = "signal"},
        {"lock-order-inversion (potential deadlock)", "deadlock", .is_deadlock = true},
        {"something else", .suppression = ""},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        const struct report_kind *kind = report_kind_of(str_from(cases[i].text));
        CHECK_STR(str_from(kind->suppression), cases[i].suppression, cases[i].text);
        CHECK(kind->is_data_race == cases[i].is_data_race &&
                  kind->is_plain_race == cases[i].is_plain_race &&
                  kind->is_deadlock == cases[i].is_deadlock &&
                  kind->is_thread_leak == cases[i].is_thread_leak,
              "%s", cases[i].text);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_kinds)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
