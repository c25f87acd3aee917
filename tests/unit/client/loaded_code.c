#include "client/capture/loaded_code.h"

#include "tests/unit/check.h"

static void test_a_library_starts_where_it_was_loaded(void **state) {
    (void)state;
    static const struct {
        const char *name, *maps;
        uint64_t start, end;
    } cases[] = {
        {"its symbols mapped below it",
         "1000-2000 r--p 0001a000 fe:00 7 /lib/libc.so\n"
         "2000-3000 r--p 00000000 fe:00 7 /lib/libc.so\n"
         "3000-8000 rw-p 00000000 00:00 0 \n"
         "8000-9000 r--p 00000000 fe:00 7 /lib/libc.so\n"
         "9000-b000 r-xp 00001000 fe:00 7 /lib/libc.so\n"
         "b000-c000 rw-p 00003000 fe:00 7 /lib/libc.so\n",
         0x8000, 0xb000},
        {"code in the header's page",
         "8000-9000 r--p 00000000 fe:00 7 /my tests/t\n9000-a000 r-xp 00000000 fe:00 7 /my "
         "tests/t\n",
         0x8000, 0xa000},
        {"the kernel's", "8000-9000 r-xp 00000000 00:00 0 [vdso]\n", 0x8000, 0x9000},
    };
    SCOPED(arena_release) struct arena arena = {0};
    for (size_t i = 0; i < COUNT(cases); i++) {
        loaded_code_vec all = loaded_code_read(&arena, str_from(cases[i].maps));
        CHECK(all.count == 1 && all.items->start == cases[i].start &&
                  all.items->end == cases[i].end,
              "%s", cases[i].name);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_a_library_starts_where_it_was_loaded)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
