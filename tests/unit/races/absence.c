#include "server/races/absence.h"
#include "tests/unit/check.h"

static void test_misses_needed(void **state) {
    (void)state;
    static const struct {
        const char *name;
        int64_t hits, runs, want;
    } cases[] = {
        {"seen once", 1, 1, 7}, {"exactly one in a thousand is not under it", 8, 8, 4},
        {"always", 30, 30, 2},  {"one run in three", 10, 30, 17},
        {"rare", 1, 98, 342},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        int64_t got = absence_misses_needed(cases[i].hits, cases[i].runs);
        CHECK(got == cases[i].want, "%s: %lld", cases[i].name, (long long)got);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_misses_needed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
