#include "common/error.h"
#include "common/text.h"
#include "tests/unit/check.h"

#include <errno.h>

static void test_each_layer_adds_its_part(void **state) {
    (void)state;
    struct error err;
    errno = EACCES;
    error_fill_errno(&err, "opening %s", "a");
    error_prefix(&err, "loading run %d", 7);
    CHECK_STR(str_from(err.text), "loading run 7: opening a: Permission denied", "text");
    assert_int_equal(err.kind, ERR_STORAGE);
}

static void test_a_long_text_keeps_its_start_and_its_cause(void **state) {
    (void)state;
    SCOPED(buffer_release) struct buffer path = {0};
    for (int chars = 1; chars < 400; chars++) {
        buffer_add(&path, chars % 5 ? STR("€") : STR("/"));
        struct error err;
        errno = ENOENT;
        error_fill_errno(&err, "opening %s", path.ptr);
        error_prefix(&err, "loading %s", path.ptr);
        struct str text = str_from(err.text);
        CHECK(str_starts(text, STR("loading €")) &&
                  str_ends(text, STR(": No such file or directory")) && text_is_valid(text),
              "%d characters: %s", chars, err.text);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_layer_adds_its_part),
        cmocka_unit_test(test_a_long_text_keeps_its_start_and_its_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
