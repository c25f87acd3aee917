// The tests that showed a race.
#include "server/browse/tests.h"
#include "server/documents/race.h"
#include "server/races/rules.h"

#include <stdlib.h>
#include <time.h>

enum { TESTS_MAX = 50 };

static bool is_excused_now(const struct view *view, const struct shown_test *test) {
    VEC_EACH (each, &view->rules) {
        struct inside_rule rule = {each->name, each->reason, each->until};
        if (str_equal(each->type, STR("in_test")) && rule.until > time(NULL) &&
            rules_excusing(&(struct rules){.tests = {&rule, 1, 1}}, test->program, test->name))
            return true;
    }
    return false;
}

static json_t *test_document(const struct shown_test *test, bool has_status) {
    bool is_one_of_several = str_contains(test->name, STR("\n"));
    json_t *candidates = json_array();
    for (struct str rest = test->name, name; is_one_of_several && str_next(&rest, '\n', &name);)
        json_array_append_new(candidates, json_text(name));
    return JSON_OBJECT_OF({"program", json_text_or_null(test->program)},
                          {"case", is_one_of_several ? json_null() : json_text_or_null(test->name)},
                          {"candidates", candidates}, {"told_by", json_text_or_null(test->told_by)},
                          {"seed", test->seed.len > 0
                                       ? json_integer(strtoll(test->seed.ptr, NULL, 10))
                                       : json_null()},
                          {"command", json_text_or_null(test->command)},
                          {"on_purpose", json_boolean(test->was_excused)},
                          {"status", has_status ? json_string(status_name(test->status)) : NULL});
}

json_t *race_tests_document(struct view *view, struct arena *arena,
                            const struct viewed_race *race) {
    shown_test_vec tests =
        race->run ? browse_run_tests(view->db, arena, race->run->row.id, race->row.id, TESTS_MAX)
                  : browse_tests(view->db, arena, race->row.id, TESTS_MAX);
    json_t *array = json_array();
    VEC_EACH (test, &tests) {
        test->was_excused |= !race->run && is_excused_now(view, test);
        json_array_append_new(array, test_document(test, race->run));
    }
    return array;
}
