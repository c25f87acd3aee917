#include "common/test_name.h"

#include "tests/unit/check.h"

static void test_names(void **state) {
    (void)state;
    static const struct {
        const char *name, *program, *case_name;
        bool matches;
    } cases[] = {
        {"negative.exe", .program = "test/lin/negative.exe", .matches = true},
        {"./lin/negative", .program = "test/lin/negative.exe", .matches = true},
        {"test/*/neg*", .program = "test/lin/negative.exe", .matches = true},
        {"test", .program = "test/lin/negative.exe"},
        {"negative.exe", .program = "non_negative.exe"},
        {"*", .program = ""},
        {"deposits", .case_name = "deposits: at once", .matches = true},
        {"at once", .case_name = "deposits: at once", .matches = true},
        {"deposits: at once", .case_name = "deposits: at once", .matches = true},
        {"deposits: at once", .case_name = "deposits: at once, locked"},
        {"once", .case_name = "deposits: at once"},
        {"Queue", .case_name = "Lin Queue.push is safe"},
        {"Lin * (negative)", .case_name = "Lin ref test (negative)", .matches = true},
        {"ab*ba", .case_name = "aba"},
        {"Tills.Fill", .case_name = "Sizes/Tills.Fill/1", .matches = true},
        {"Bank.At", .case_name = "Bank.AtOnce"},
        {"stock", .case_name = "bank:1:stock", .matches = true},
        {"racy.t", .case_name = "test/racy.t", .matches = true},
        {"test", .case_name = "test/racy.t"},
        {"at once", .case_name = "lib/bank.ml: at once", .matches = true},
        {"bank.ml:12", .case_name = "lib/bank.ml:12", .matches = true},
        {"lib", .case_name = "lib/bank.ml:12"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct str name = str_from(cases[i].name);
        bool matches = cases[i].program ? test_name_is_program(name, str_from(cases[i].program))
                                        : test_name_is_case(name, str_from(cases[i].case_name));
        CHECK(matches == cases[i].matches, "row %zu: %s", i, cases[i].name);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_names)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
