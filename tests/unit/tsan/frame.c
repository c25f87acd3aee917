#include "server/tsan/frame.h"
#include "tests/unit/check.h"

struct fields {
    const char *symbol, *file;
    uint32_t line, column;
    const char *module;
    uint64_t offset;
    const char *build_id;
};

static void check_fields(const struct frame *got, const struct fields *want, const char *name) {
    CHECK_STR(got->symbol, want->symbol, name);
    CHECK_STR(got->file, want->file, name);
    CHECK_STR(got->module, want->module, name);
    CHECK_STR(got->build_id, want->build_id, name);
    CHECK(got->line == want->line && got->column == want->column && got->offset == want->offset,
          "%s", name);
}

static void check_round_trip(const struct fields *want, const char *name) {
    struct frame frame = {str_from(want->symbol),   str_from(want->file), str_from(want->module),
                          str_from(want->build_id), want->offset,         want->line,
                          .column = want->column};
    SCOPED(buffer_release) struct buffer text = {0};
    frame_write(&text, &frame);
    struct frame again = {0};
    CHECK(frame_len(buffer_str(&text)) == text.len, "%s", text.ptr);
    CHECK(frame_read(buffer_str(&text), &again), "%s", name);
    check_fields(&again, want, text.ptr);
}

static void test_forms(void **state) {
    (void)state;
    static const struct {
        const char *text;
        struct fields want;
    } cases[] = {
        {"f dir/r.c:10 (prog+0x1267)", {"f", "dir/r.c", 10, 0, "prog", 0x1267, ""}},
        {"f r.c:10:42 (prog+0xd0) (BuildId: 3e17)", {"f", "r.c", 10, 42, "prog", 0xd0, "3e17"}},
        {"f <null> (prog+0x12)", {"f", "", 0, 0, "prog", 0x12, ""}},
        {"<null> <null> (prog+0x12)", {"", "", 0, 0, "prog", 0x12, ""}},
        {"f ??:? (prog+0x12)", {"f", "", 0, 0, "prog", 0x12, ""}},
        {"?? ??:0 (prog+0x12)", {"", "", 0, 0, "prog", 0x12, ""}},
        {"f domain.c:? (prog+0x12)", {"f", "domain.c", 0, 0, "prog", 0x12, ""}},
        {"f x.cc:180 (discriminator 2) (l.so+0xe8)", {"f", "x.cc", 180, 0, "l.so", 0xe8, ""}},
        {"f x.cc:180(discriminator 2) (l.so+0xe8)", {"f", "x.cc", 180, 0, "l.so", 0xe8, ""}},
        {"f <null>:126886480 (t:arm64+0x1000061ec)", {"f", "", 0, 0, "t", 0x1000061ec, ""}},
        {"f r.c(10,42) (prog+0x12)", {"f", "r.c", 10, 42, "prog", 0x12, ""}},
        {"f r.c(10) (prog+0x12)", {"f", "r.c", 10, 0, "prog", 0x12, ""}},
        {"f file.c:81", {"f", "file.c", 81, 0, "", 0, ""}},
        {"f file.c (0x7f00)", {"f", "file.c", 0, 0, "", 0, ""}},
        {"f <null> (<unknown module>)", {"f", "", 0, 0, "", 0, ""}},
        {"0x4b52  (/full/lib.so+0x52)", {"", "", 0, 0, "/full/lib.so", 0x52, ""}},
        {"0x4b52 in f(int) a.cc:3:1", {"f(int)", "a.cc", 3, 1, "", 0, ""}},
        {"0x4b52 in g(int, long) (/a+0x52)", {"g(int, long)", "", 0, 0, "/a", 0x52, ""}},
        {"f a.c:1 (prog+0x0000004b86a3)", {"f", "a.c", 1, 0, "prog", 0x4b86a3, ""}},
        {"f <null> (libc++_shared.so+0x9)", {"f", "", 0, 0, "libc++_shared.so", 9, ""}},
        {"main::{lambda()#1}::operator()() const a.cc:5 (p+0x1)",
         {"main::{lambda()#1}::operator()() const", "a.cc", 5, 0, "p", 1, ""}},
        {"(anonymous namespace)::f(int) <null> (p+0x1)",
         {"(anonymous namespace)::f(int)", "", 0, 0, "p", 1, ""}},
        {"closure #1 (Swift.Int) -> () in main main.swift:41 (p+0x1)",
         {"closure #1 (Swift.Int) -> () in main", "main.swift", 41, 0, "p", 1, ""}},
        {"camlA.f_1 my dir/a.ml:2 (p+0x1)", {"camlA.f_1", "my dir/a.ml", 2, 0, "p", 1, ""}},
        {"f(int, int) /my dir/a.cc:2 (p+0x1)", {"f(int, int)", "/my dir/a.cc", 2, 0, "p", 1, ""}},
        {"f(int, int)\tmy dir/a.cc:2:3 (/my dir (2)/p+0x1)",
         {"f(int, int)", "my dir/a.cc", 2, 3, "/my dir (2)/p", 1, ""}},
        {"f\t/a (b)/c.c:2 (/smile :)/p+0x1)", {"f", "/a (b)/c.c", 2, 0, "/smile :)/p", 1, ""}},
        {"<null>\t<null> (/a (b/p+0x1)", {"", "", 0, 0, "/a (b/p", 1, ""}},
        {"f\t<null> (<null>+0x0)", {"f", "", 0, 0, "", 0, ""}},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct frame frame = {0};
        CHECK(frame_read(str_from(cases[i].text), &frame), "%s", cases[i].text);
        check_fields(&frame, &cases[i].want, cases[i].text);
        check_round_trip(&cases[i].want, cases[i].text);
    }
}

// What symbolization can put in a frame.
static void test_round_trip(void **state) {
    (void)state;
    static const struct fields cases[] = {
        {"f", "Makefile", 0, 0, "p", 1, ""},
        {"f", "odd:12", 0, 0, "p", 1, ""},
        {"f", "odd:12", 7, 0, "p", 1, ""},
        {"f", "copy(2)", 0, 0, "", 0, ""},
        {"operator new", "a b.cc", 3, 0, "p", 1, ""},
        {"f<(&x+0x10) >()", "a.cc", 3, 0, "p", 1, ""},
        {"", "a.c", 3, 0, "", 0, "ab"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        check_round_trip(&cases[i], cases[i].file);
}

static void test_names_cannot_break_the_line(void **state) {
    (void)state;
    SCOPED(buffer_release) struct buffer text = {0};
    frame_write(&text, &(struct frame){STR("f\n#1 g\033[1m"), STR("a\t.c"), .line = 1});
    CHECK_STR(buffer_str(&text), "f?#1 g?[1m\ta?.c:1:0", "controls");
}

static void test_other_output(void **state) {
    (void)state;
    CHECK(!frame_read(STR("test passed"), &(struct frame){0}), "words");
    CHECK(!frame_read(STR("camlA.f_1 lib/cac"), &(struct frame){0}), "cut short");
    CHECK(frame_len(STR("f a.c:1 (p+0x1)ok")) == STR("f a.c:1 (p+0x1)").len, "output after");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_forms),
        cmocka_unit_test(test_round_trip),
        cmocka_unit_test(test_names_cannot_break_the_line),
        cmocka_unit_test(test_other_output),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
