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

static void test_a_provoked_rate_is_for_provoked_misses(void **state) {
    (void)state;
    static const struct {
        const char *name;
        int64_t provoked_hits;
        bool are_provoked;
        int64_t want_misses, want_needed;
    } cases[] = {
        {"provoked throughout", 30, true, 1, 2},
        {"provoked only now", 0, true, 1, 2},
        {"never provoked", 0, false, 1, 2},
        {"provoked only before", 30, false, 0, 2},
        {"ten hits without provoking", 20, false, 1, 17},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct absence absence = {
            .hits = 30, .rounds = 30, .provoked_hits = cases[i].provoked_hits};
        absence_note_change(&absence, STR("c0ffee"), CHANGE_IN_FUNCTION);
        absence.rounds++;
        bool counts = absence_add_misses(&absence, 1, cases[i].are_provoked);
        CHECK(counts == (cases[i].want_misses > 0) && absence.misses == cases[i].want_misses &&
                  absence.misses_needed == cases[i].want_needed,
              "%s", cases[i].name);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_misses_needed),
        cmocka_unit_test(test_a_provoked_rate_is_for_provoked_misses)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
