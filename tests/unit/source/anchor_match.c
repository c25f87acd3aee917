#include "server/source/anchor_match.h"
#include "common/buffer.h"
#include "server/source/lexer.h"
#include "server/source/parse.h"
#include "tests/unit/check.h"

#include <stdlib.h>

// The lines that hold "@", one bit each from line 1. The mark is a comment in the sources below.
static uint64_t marked_lines(const char *text) {
    uint64_t lines = 0;
    for (unsigned line = 0; *text; text++) {
        line += *text == '\n';
        lines |= (uint64_t)(*text == '@') << line;
    }
    return lines;
}

struct edit {
    const char *name, *path, *before, *after;
};

static void check_edits(const struct edit *cases, size_t count) {
    for (size_t i = 0; i < count; i++) {
        SCOPED(arena_release) struct arena arena = {0};
        struct str path = str_from(cases[i].path);
        struct source *before = source_parse(&arena, path, str_from(cases[i].before));
        uint32_t line = 1 + (uint32_t)__builtin_ctzll(marked_lines(cases[i].before));
        struct anchor anchor = anchor_make(&arena, before, anchor_line_span(before, line));
        struct anchor_match anchor_match =
            anchor_find(&anchor, source_parse(&arena, path, str_from(cases[i].after)), false);
        uint64_t got = anchor_match.method == MATCH_NONE
                           ? 0
                           : anchor_match.lines << (anchor_match.first_line - 1);
        CHECK(got == marked_lines(cases[i].after), "%s: lines %#llx", cases[i].name,
              (unsigned long long)got);
    }
}

static void test_edits(void **state) {
    (void)state;
    static const struct edit cases[] = {
        {"shifted", "a.ml", "let f () =\n  n := !n + 1 (*@*)\n",
         "(* a (* nested *) \"*)\" comment *)\nlet g = 1\nlet f () =\n  n := !n + 1 (*@*)\n"},
        {"split", "a.ml", "let f () = total := !total + 1 (*@*)\n",
         "let f () = (*@*)\n  total := (*@*)\n    !total + 1 (*@*)\n"},
        {"a line put into a split one", "a.ml", "let n = ref 0\nlet f () = n := !n + 1 (*@*)\n",
         "let n = ref 0\nlet f () = (*@*)\n  m := !m + 1;\n  n := !n + 1 (*@*)\n"},
        {"parentheses added", "a.ml", "let f t k =\n  Hashtbl.replace t k 1 (*@*)\n",
         "let f t k =\n  (Hashtbl.replace t (k) 1) (*@*)\n"},
        {"global and function renamed", "a.ml", "let n = ref 0\nlet f () =\n  n := !n + 1 (*@*)\n",
         "let hits = ref 0\nlet count () =\n  hits := !hits + 1 (*@*)\n"},
        {"local renamed while a neighbour keeps the name", "a.ml",
         "let f n =\n  sold := !sold + n (*@*)\nlet g n =\n  back := !back + n\n",
         "let f by =\n  sold := !sold + by (*@*)\nlet g n =\n  back := !back + n\n"},
        {"an argument edited", "a.ml", "let f key price =\n  Hashtbl.replace t key price (*@*)\n",
         "let f key price =\n  Hashtbl.replace t (trim key) price (*@*)\n"},
        {"moved into a helper", "a.ml", "let f () =\n  log ();\n  n := !n + 1 (*@*)\n",
         "let bump () =\n  n := !n + 1 (*@*)\nlet f () =\n  log ();\n  bump ()\n"},
        {"the same line added above", "a.ml", "let f () =\n  n := !n + 1 (*@*)\n",
         "let g () =\n  n := !n + 1\nlet f () =\n  n := !n + 1 (*@*)\n"},
        {"deleted, and its copy stays", "a.ml",
         "let f () =\n  n := !n + 1 (*@*)\nlet g () =\n  n := !n + 1\n",
         "let g () =\n  n := !n + 1\n"},
        {"deleted, and a look-alike stays", "a.ml",
         "let f t =\n  t.hits <- t.hits + 1; (*@*)\n  t.misses <- t.misses + 1;\n  t\n",
         "let f t =\n  t.misses <- t.misses + 1;\n  t\n"},
        {"now other data", "a.ml",
         "let a = ref 0\nlet b = ref 0\nlet f () =\n  a := !a + 1 (*@*)\n",
         "let a = ref 0\nlet b = ref 0\nlet f () =\n  b := !b + 1\n"},
        {"fixed, and a look-alike added", "a.ml", "let f () =\n  a := !a + 1 (*@*)\n",
         "let f () =\n  Atomic.incr a\nlet g () =\n  b := !b + 1\n"},
        {"twin modules swapped", "a.ml",
         "module A = struct\nlet f () =\n n := 1 (*@*)\nend\nmodule B = struct\nlet f () =\n n := "
         "1\nend\n",
         "module B = struct\nlet f () =\n n := 1\nend\nmodule A = struct\nlet f () =\n n := 1 "
         "(*@*)\nend\n"},
        {"C, renamed and reformatted", "a.c",
         "int n;\nvoid f(struct s *p) {\n  p->n += 1; //@\n}\n",
         "int n;\nvoid add(struct s *self)\n{\n\tself->n+=1; //@\n}\n"},
        {"C, now another field", "a.c",
         "struct s { int a, b; };\nvoid f(struct s *p) {\n  p->a += 1; //@\n}\n",
         "struct s { int a, b; };\nvoid f(struct s *p) {\n  p->b += 1;\n}\n"},
    };
    check_edits(cases, COUNT(cases));
}

static void test_a_new_name_is_a_rename_only_for_the_same_data(void **state) {
    (void)state;
    static const struct edit cases[] = {
        {"a parameter named as its type", "a.c",
         "struct s { int n; };\nvoid f(struct s *s) {\n  s->n++; //@\n}\n",
         "struct s { int n; };\nvoid f(struct s *self) {\n  self->n++; //@\n}\n"},
        {"a parameter named as a field", "a.cc",
         "struct S { int n; };\nvoid f(std::map<int, S> &n) {\n  n[1].n += 1; //@\n}\n",
         "struct S { int n; };\nvoid f(std::map<int, S> &all) {\n  all[1].n += 1; //@\n}\n"},
        {"a parameter named as a function", "a.ml",
         "let size t = t.n\nlet set t size =\n  t.n <- size (*@*)\n",
         "let size t = t.n\nlet set t count =\n  t.n <- count (*@*)\n"},
        {"a field named as a library's function", "a.ml",
         "type t = { mutable length : int }\nlet f t l =\n  t.length <- List.length l (*@*)\n",
         "type t = { mutable size : int }\nlet f t l =\n  t.size <- List.length l (*@*)\n"},
        {"C, now a header's global", "a.c", "int a;\nvoid f(int n) {\n  a += n; //@\n}\n",
         "int a;\nvoid f(int n) {\n  b += n;\n}\n"},
        {"removed, and its neighbour written instead", "a.ml",
         "let a = ref 0\nlet b = ref 0\nlet f () =\n  a := !a + 1 (*@*)\n",
         "let b = ref 0\nlet f () =\n  b := !b + 1\n"},
        {"another write, with no name in common", "a.ml",
         "let f () =\n  state := `Idle; (*@*)\n  go ()\n", "let f () =\n  seq := tl;\n  go ()\n"},
        {"another call, with no name in common", "a.ml", "let f () =\n  incr i; (*@*)\n  go ()\n",
         "let f () =\n  raise Stop;\n  go ()\n"},
    };
    check_edits(cases, COUNT(cases));
}

// A file of functions that are much alike, so that only their names and neighbours tell them apart.
static void write_program(struct buffer *out, unsigned *seed, unsigned functions) {
    static const char *const statements[] = {"total := !total + n", "t.count <- t.count + 1",
                                             "Hashtbl.replace table n t", "Queue.push n waiting"};
    for (unsigned i = 0; i < functions; i++) {
        buffer_format(out, "let step%u t n =\n", i);
        unsigned first = (unsigned)rand_r(seed);
        for (unsigned count = 1 + (unsigned)rand_r(seed) % 3; count > 0; count--)
            buffer_format(out, "  %s;\n", statements[(first + count) % COUNT(statements)]);
        buffer_format(out, "  n + %u\n", i);
    }
}

// The same tokens, with other blanks, line breaks and comments between them.
static void lay_out(struct buffer *out, unsigned *seed, struct str text) {
    static const char *const gaps[] = {" ",  " ",      " ",         " ",
                                       "\n", "\r\n\t", " (* c *) ", "\n(*\n*)\n"};
    struct lexer lexer = {.text = text, .is_ocaml = true};
    struct str token;
    for (uint32_t line = 0; lexer_next(&lexer, &token, &line);)
        buffer_format(out, "%.*s%s", STR_ARG(token), gaps[(unsigned)rand_r(seed) % COUNT(gaps)]);
}

static void test_any_layout_of_the_same_tokens_keeps_every_anchor(void **state) {
    (void)state;
    for (unsigned round = 0; round < 40; round++) {
        unsigned seed = round;
        SCOPED(arena_release) struct arena arena = {0};
        SCOPED(buffer_release) struct buffer text = {0};
        SCOPED(buffer_release) struct buffer edited = {0};
        write_program(&text, &seed, round % 8 == 0 ? 150 : 10);
        lay_out(&edited, &seed, buffer_str(&text));
        struct source *before = source_parse(&arena, STR("a.ml"), buffer_str(&text));
        const struct source *after = source_parse(&arena, STR("a.ml"), buffer_str(&edited));
        CHECK(before->tokens.count == after->tokens.count, "seed %u", round);
        for (uint32_t at = 0; at < before->tokens.count;) {
            struct span span = anchor_line_span(before, before->tokens.items[at].line);
            struct anchor anchor = anchor_make(&arena, before, span);
            struct anchor_match anchor_match = anchor_find(&anchor, after, false);
            CHECK(anchor_match.span.first == span.first && anchor_match.span.end == span.end,
                  "seed %u: %.*s in %.*s", round, STR_ARG(anchor.tokens),
                  STR_ARG(anchor.definition));
            for (; at < span.end; at++)
                CHECK(anchor_match_has_line(&anchor_match, after->tokens.items[at].line) ||
                          str_equal(source_text(after, at), STR(";")),
                      "seed %u: line of %.*s", round, STR_ARG(anchor.tokens));
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_edits),
        cmocka_unit_test(test_a_new_name_is_a_rename_only_for_the_same_data),
        cmocka_unit_test(test_any_layout_of_the_same_tokens_keeps_every_anchor),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
