#include "common/arena.h"

#include "tests/unit/check.h"

#include <string.h>

#ifdef HAS_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
#endif

struct object {
    char *start;
    size_t bytes;
};

static void check_poison(struct object object) {
#ifdef HAS_ADDRESS_SANITIZER
    CHECK(!__asan_region_is_poisoned(object.start, object.bytes), "%zu bytes", object.bytes);
    CHECK(__asan_address_is_poisoned(object.start + object.bytes), "after %zu bytes", object.bytes);
#else
    (void)object;
#endif
}

// Enough objects for every kind of block. The second arena may get the first one's addresses.
static void test_objects_are_zeroed_aligned_and_apart(void **state) {
    (void)state;
    static const size_t sizes[] = {0, 1, 7, 8, 9, 16, 100, 4096, 50000, 300000};
    for (int pass = 0; pass < 2; pass++) {
        SCOPED(arena_release) struct arena arena = {0};
        struct object objects[30 * COUNT(sizes)];
        for (size_t i = 0; i < COUNT(objects); i++) {
            size_t bytes = sizes[i % COUNT(sizes)];
            objects[i] = (struct object){arena_alloc(&arena, bytes, 1), bytes};
        }
        for (size_t i = 0; i < COUNT(objects); i++) {
            struct object object = objects[i];
            check_poison(object);
            CHECK((uintptr_t)object.start % sizeof(uint64_t) == 0, "object %zu", i);
            CHECK(!memchr(object.start, 1, object.bytes), "object %zu", i);
            CHECK(object.bytes == 0 || object.start[object.bytes - 1] == 0, "object %zu", i);
            memset(object.start, 1, object.bytes);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_objects_are_zeroed_aligned_and_apart)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
