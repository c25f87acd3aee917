#include "server/documents/suppression_pattern.h"

#include "tests/unit/check.h"

static void test_function_patterns(void **state) {
    (void)state;
    static const struct {
        const char *seen, *other;
        bool matches;
    } cases[] = {
        {"camlShop__Cache.store_412", "camlShop__Cache.store_412", true},
        {"camlShop__Cache.store_412", "camlShop__Cache.store_9031", true},
        {"camlShop__Cache.store_412", "camlShop__Cache.store_all_415", false},
        {"camlShop__Cache.store_412", "camlShop__Cache.restore_412", false},
        {"camlShop__Cache.store_412", "camlShop__Cache_2.store_412", false},
        {"camlShop__Cache$store_412", "camlShop__Cache$store_77", true},
        {"camlShop__Cache$store_412", "camlShop__Cache$evict_412", false},
        {"camlMoney.$2b$3d_12", "camlMoney.$2b$3d_340", true},
        {"camlMoney.$2b$3d_12", "camlMoney.$2d$3d_12", false},
        {"camlShop__Cache__store_5_28_code", "camlShop__Cache__store_0_3_code", true},
        {"camlShop__Cache.entry", "camlShop__Cache.entry", true},
        {"camlShop__Cache.entry", "camlShop__Cache.entry_point_7", false},
        {"worker_1", "worker_1", true},
        {"worker_1", "worker_12", false},
        {"put(char*, void (*)(int))", "put(char*, void (*)(int))", true},
        {"", "anything", false},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        SCOPED(arena_release) struct arena arena = {0};
        str_vec patterns = suppression_function_patterns(&arena, str_from(cases[i].seen));
        bool matches = false;
        VEC_EACH (pattern, &patterns) {
            matches |= suppression_matches(*pattern, str_from(cases[i].other));
            CHECK(str_find(*pattern, STR("$")) >= pattern->len - 1, "%s has a $", pattern->ptr);
        }
        CHECK(matches == cases[i].matches, "%s against %s", cases[i].seen, cases[i].other);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_function_patterns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
