#include "server/documents/forge.h"

#include "tests/unit/check.h"

static void test_source_urls(void **state) {
    (void)state;
    static const struct {
        const char *name, *repository, *job, *commit, *path, *want;
        bool is_modified;
    } cases[] = {
        {"GitHub", "https://github.com/o/r.git", "", "abcdef1", "lib/a b#.ml",
         "https://github.com/o/r/blob/abcdef1/lib/a%20b%23.ml#L9", false},
        {"GitLab", "https://gitlab.com/g/s/r/", "", "abcdef1", "a.ml",
         "https://gitlab.com/g/s/r/-/blob/abcdef1/a.ml#L9", false},
        {"own GitLab", "http://code.example/g/r", "http://code.example/g/r/-/jobs/7", "abcdef1",
         "a.ml", "http://code.example/g/r/-/blob/abcdef1/a.ml#L9", false},
        {"unknown forge", "https://code.example/r", "", "abcdef1", "a.ml", "", false},
        {"script", "javascript://github.com/%0aalert(1)", "", "abcdef1", "a.ml", "", false},
        {"password", "https://me:secret@github.com/o/r", "", "abcdef1", "a.ml", "", false},
        {"no hash", "https://github.com/o/r", "", "../../x/y", "a.ml", "", false},
        {"outside", "https://github.com/o/r", "", "abcdef1", "../../../x", "", false},
        {"modified", "https://github.com/o/r", "", "abcdef1", "a.ml", "", true},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct shown_run run = {.job_url = str_from(cases[i].job),
                                .commit = str_from(cases[i].commit),
                                .is_modified = cases[i].is_modified};
        struct forge forge = forge_find(str_from(cases[i].repository), &run);
        SCOPED(json_release) json_t *url = forge_source_url(&forge, str_from(cases[i].path), 9);
        CHECK(str_equal(json_str(url), str_from(cases[i].want)), "%s: %.*s", cases[i].name,
              STR_ARG(json_str(url)));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_source_urls)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
