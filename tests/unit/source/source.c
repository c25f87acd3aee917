#include "server/source/source.h"
#include "common/buffer.h"
#include "server/source/parse.h"
#include "tests/unit/check.h"

static void test_tokens(void **state) {
    (void)state;
    static const struct {
        const char *name, *path, *text, *want;
    } cases[] = {
        {"operators", "a.ml", "a:=!b+.1", "a := ! b +. 1"},
        {"nested comment", "a.ml", "a (* b (* c *) \"*)\" '\"' *) d", "a d"},
        {"strings", "a.ml", "\"a b(*\" {x|c \"|} |x} e", "\"a_b(*\" {x|c_\"|}_|x} e"},
        {"characters and type variables", "a.ml", "'a' '\\'' 'b list x'", "'a' '\\'' ' b list x'"},
        {"unclosed comment", "a.ml", "a (* b", "a"},
        {"C comments", "a.c", "a /* b */ c // d\ne", "a c e"},
        {"C operators", "a.c", "p->n+=*q++;", "p -> n += * q ++ ;"},
        {"an unclosed C string costs its line", "a.c", "\"a\nb", "\"a_ b"},
        {"byte order mark", "a.c", "\xef\xbb\xbfint", "int"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        SCOPED(arena_release) struct arena arena = {0};
        SCOPED(buffer_release) struct buffer got = {0};
        const struct source *source =
            source_parse(&arena, str_from(cases[i].path), str_from(cases[i].text));
        for (size_t at = 0; at < source->tokens.count; at++)
            buffer_format(&got, "%s%.*s", at > 0 ? " " : "", STR_ARG(source_text(source, at)));
        CHECK_STR(buffer_str(&got), cases[i].want, cases[i].name);
    }
}

static void test_definitions(void **state) {
    (void)state;
    static const struct {
        const char *name, *path, *text, *want;
    } cases[] = {
        {"local lets", "a.ml",
         "let f x =\n  let y = 1 and z = 2 in\n  y\nlet rec g () = h ()\nand h () = 1",
         ".f:1-3 .g:4-4 .h:5-5"},
        {"operator and attribute", "a.ml", "let[@inline] ( +=. ) a = a\nlet () = run ()",
         ".+=.:1-1 .:2-2"},
        {"submodule", "a.ml",
         "module A = struct\n let f = begin 1 end\nend\ntype t = int\nlet g = 2", "A.f:2-2 .g:5-5"},
        {"C", "a.c",
         "#include <a.h>\nstatic int n = 1;\nint\nf(void) {\n if (n) {\n }\n}\nvoid g() {}",
         ".f:3-7 .g:8-8"},
        {"C++", "a.cpp",
         "namespace n {\nclass A {\n int f() { return 1; }\n};\nvoid B::g() {\n}\n}",
         "A.f:3-3 B.g:5-6"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        SCOPED(arena_release) struct arena arena = {0};
        SCOPED(buffer_release) struct buffer got = {0};
        const struct source *source =
            source_parse(&arena, str_from(cases[i].path), str_from(cases[i].text));
        VEC_EACH (each, &source->definitions)
            buffer_format(&got, "%s%.*s.%.*s:%u-%u", got.len > 0 ? " " : "", STR_ARG(each->scope),
                          STR_ARG(each->name), each->first_line, each->last_line);
        CHECK_STR(buffer_str(&got), cases[i].want, cases[i].name);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_tokens),
                                       cmocka_unit_test(test_definitions)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
