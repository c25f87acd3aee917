#include "server/tsan/section.h"
#include "common/buffer.h"
#include "tests/unit/check.h"

static void add_field(struct buffer *out, const char *name, struct str value) {
    if (value.len > 0)
        buffer_format(out, " %s=%.*s", name, STR_ARG(value));
}

static void describe(struct buffer *out, const struct section_fields *fields) {
    buffer_format(out, "%s%d", fields->is_atomic ? "atomic " : "", (int)fields->size_bytes);
    add_field(out, "op", fields->operation);
    add_field(out, "thread", fields->thread);
    add_field(out, "mutex", fields->mutex);
    VEC_EACH (held, &fields->held)
        add_field(out, held->is_write ? "w" : "r", held->id);
    VEC_EACH (id, &fields->cycle)
        add_field(out, "cycle", *id);
}

static void test_headers(void **state) {
    (void)state;
    static const struct {
        const char *header;
        enum section_kind kind;
        const char *want;
    } cases[] = {
        {"Write of size 8 at 0x7f10 by thread T12 (mutexes: write M84, read M32504913791587360):",
         SECTION_ACCESS, "8 op=write thread=T12 w=M84 r=M32504913791587360"},
        {"Previous atomic read of size 4 at 0x10 by main thread:", SECTION_ACCESS,
         "atomic 4 op=read thread=main"},
        {"Atomic write of size 1 at 0x10 by thread T1test 3 ok", SECTION_ACCESS,
         "atomic 1 op=write thread=T1"},
        {"Modifying access of Swift variable at 0x10 by thread T2:", SECTION_ACCESS,
         "0 op=write thread=T2"},
        {"Previous read-only access of Queue at 0x10 by main thread:", SECTION_ACCESS,
         "0 op=read thread=main"},
        {"Cycle in lock order graph: M9 (0x1) => M10 (0x2) => M11 (0x3) => M9", SECTION_CYCLE,
         "0 cycle=M9 cycle=M10 cycle=M11"},
        {"Mutex M1 acquired here while holding mutex M0 in main thread:", SECTION_LOCK_TAKEN,
         "0 thread=main mutex=M1 w=M0"},
        {"Mutex M0 previously acquired by the same thread here:", SECTION_LOCK_HELD, "0 mutex=M0"},
        {"Mutex M84 (0x7bb4) created at:", SECTION_MUTEX, "0 mutex=M84"},
        {"Mutex M2 is already destroyed.", SECTION_MUTEX, "0 mutex=M2"},
        {"Location is global 'a::b' of size 16 at 0x55 (p+0x40)", SECTION_LOCATION, "16"},
        {"Location is global '<null>' at 0x0 ([stack]+0x20)", SECTION_LOCATION, "0"},
        {"Location is heap block of size 24 at 0x7b allocated by thread T1:", SECTION_LOCATION,
         "24 thread=T1"},
        {"Location is stack of main thread.", SECTION_LOCATION, "0 thread=main"},
        {"Location is TLS of thread T4.", SECTION_LOCATION, "0 thread=T4"},
        {"Location is file descriptor 6 destroyed by thread T3 at:", SECTION_LOCATION,
         "0 thread=T3"},
        {"Thread T5 'main thread' (tid=9, running) created by thread T1 at:", SECTION_THREAD,
         "0 thread=T5"},
        {"Thread T2 (running) created by main thread", SECTION_THREAD, "0 thread=T2"},
        {"Thread T3 (tid=9, running) is a GCD worker thread", SECTION_THREAD, "0 thread=T3"},
        {"As if synchronized via sleep:", SECTION_SLEEP, "0"},
        {"and:", SECTION_STACK, "0"},
        {"Signal 10 handler invoked at:", SECTION_STACK, "0"},
        {"And 3 more similar thread leaks.", SECTION_OTHER, "0"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        SCOPED(arena_release) struct arena arena = {0};
        SCOPED(buffer_release) struct buffer got = {0};
        struct section section = {.header = str_from(cases[i].header)};
        CHECK(section_recognize(section.header, &section.kind) && section.kind == cases[i].kind,
              "%s", cases[i].header);
        struct section_fields fields = section_read(&arena, &section);
        describe(&got, &fields);
        CHECK_STR(buffer_str(&got), cases[i].want, cases[i].header);
    }
}

static void test_other_tools(void **state) {
    (void)state;
    static const char *const lines[] = {
        "WRITE of size 4 at 0x602000000014 thread T0",
        "==12== Invalid write of size 4",
        "==12== Possible data race during write of size 4 at 0x10 by thread #1",
        "Mutex tests passed",
    };
    enum section_kind kind;
    for (size_t i = 0; i < COUNT(lines); i++)
        CHECK(section_find(str_from(lines[i]), &kind) == STR_NOWHERE, "%s", lines[i]);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_headers),
                                       cmocka_unit_test(test_other_tools)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
