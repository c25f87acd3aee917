#include "common/test.h"
#include "server/tsan/parser.h"
#include "tests/unit/check.h"

// clang-format off
#define REPORT(prefix) \
    prefix "==================\n" \
    prefix "WARNING: ThreadSanitizer: data race (pid=7)\n" \
    prefix "  Write of size 8 at 0x1000 by thread T1:\n" \
    prefix "    #0 put bank.c:1 (app+0x10)\n" \
    prefix "SUMMARY: ThreadSanitizer: data race\n" \
    prefix "==================\n"
#define RUN(name) "[ RUN      ] " name "\n"
#define OK(name) "[       OK ] " name " (1 ms)\n"

// `want` has the cases of each report, then any seed after "@", then ";".
static const struct {
    const char *name, *log, *want;
} cases[] = {
    {"between cases", RUN("A.a") REPORT("") "no break" OK("A.a") REPORT(""), "A.a;;"},
    {"two at once", RUN("A.a") RUN("B.b") REPORT("") OK("A.a") REPORT(""), "A.a\nB.b;B.b;"},
    {"two prefixes", "a-1 | " RUN("A.a") "b-1 | " RUN("B.b") REPORT("a-1 | "), "A.a;"},
    {"times and colours", "2025-01-02T03:04:05.6Z \033[0;32m[ RUN      ] \033[mA.a\r\n"
                          REPORT("2025-01-02T03:04:06.1Z "), "A.a;"},
    {"a crash under ctest", "1/2 Test #1: one ....***Exception: SegFault\n" RUN("A.a")
                            "2/2 Test #2: two ....***Failed\n" REPORT("")
                            "0% tests passed, 2 tests failed out of 2\n" REPORT(""), "two;;"},
    {"ctest's numbers", "    Start  9: one\n    Start 10: two\n" REPORT("9: ") REPORT("11: "), "one;;"},
    {"a skipped case", "Testing `s'.\n" REPORT("") "  [SKIP]        g          0   a.\n"
                       "  [OK]          g          1   b.\n", ";"},
    {"two suites at once", "Testing `s'.\nTesting `t'.\n" REPORT("")
                           "  [OK]          g          1   b.\n", ";"},
    {"a failed case", "qcheck random seed: 42\nTesting `s'.\n> [FAIL]        g          1   b.\n"
                      "│ [FAIL]        g          1   b.          │\n" REPORT("")
                      "1 failure! in 0.1s. 2 tests run.\n" REPORT(""), "g: b@42;;"},
    {"the seed of an earlier program", "random seed: 7\n" REPORT("") "success (ran 1 tests)\n" REPORT(""), "@7;;"},
    {"cram", "File \"test/a.t/run.t\", line 1, characters 0-0:\n" REPORT("+  ") REPORT(""), "test/a.t;;"},
    {"a damaged line of racebook's", "racebook: test {\"cases\":[\"a\"]}\n" REPORT("")
                                     "racebook: test {\"cas\n" REPORT(""), "a;;"},
};
// clang-format on

static void test_logs(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT(cases); i++) {
        SCOPED(arena_release) struct arena arena = {0};
        SCOPED(buffer_release) struct buffer got = {0};
        struct log log = {0};
        struct error err;
        CHECK(log_parse(&arena, str_from(cases[i].log), &log, &err), "%s", cases[i].name);
        VEC_EACH (report, &log.reports) {
            const struct test *test = report->test ? report->test : &(struct test){0};
            test_write_cases(&got, test);
            buffer_format(&got, "%s%.*s;", test->seed.len > 0 ? "@" : "", STR_ARG(test->seed));
        }
        CHECK_STR(buffer_str(&got), cases[i].want, cases[i].name);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_logs)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
