#include "common/buffer.h"
#include "server/source/access_anchor.h"
#include "server/source/access_marks.h"
#include "server/source/access_match.h"
#include "server/source/access_scan.h"
#include "server/source/parse.h"
#include "tests/unit/check.h"

#include <string.h>

static void test_the_data_of_each_form(void **state) {
    (void)state;
    static const struct {
        const char *path, *text, *keys;
    } cases[] = {
        {"a.ml", "let f () = n := !n + !m", " n m"},
        {"a.ml", "let f () = incr Stats.hits", " Stats.hits"},
        {"a.ml", "let f t i = t.slots.(i).count <- 1", " t.slots.count t.slots"},
        {"a.ml", "let f t = let s = t.stats in s.count <- 1", " t.stats t.stats.count"},
        {"a.ml", "let f q x = Queue.add x q", " q"},
        {"a.ml", "let f a b = Array.blit a 0 b 0 1", " a b"},
        {"a.ml", "let f = function { count; name = _ } -> count", " count"},
        {"a.ml", "type t = { name : string }\nlet f t = t.name", ""},
        {"a.ml", "type t = { pos : int ref }\nlet f { pos } = !pos", " pos"},
        {"a.ml", "let f () = (* n := 1 *) \"m := 1\"", ""},
        {"a.ml", "let f i = let c = cells.(i) in c.uses <- 1", " cells cells.uses"},
        {"a.ml", "let f t = let { left = l; _ } = t in l.size <- 1", " left t.left.size"},
        {"a.ml", "let f () = let s = current () in s.ticks <- 1", " current.ticks"},
        {"a.ml", "let f () = List.iter (fun w -> w.busy <- true) all", " all all.busy"},
        {"a.ml", "let f t = let s = t.a in g (fun s -> s.n <- 1)", " t.a s.n"},
        {"a.ml", "let f () = let q : int Queue.t = !all in Queue.pop q", " all all"},
        {"a.ml", "let f () = level.contents <- 1", " level"},
        {"a.ml", "let f x = todo |> Queue.push x", " todo"},
        {"a.ml", "let f x = Queue.push x @@ todo", " todo"},
        {"a.ml", "let f x = pick todo |> Queue.push x", " todo"},
        {"a.ml", "let f x = Queue.(add x jobs)", " jobs"},
        {"a.ml", "let f x = let open Stack in push x jobs", " jobs"},
        {"a.ml", "module Q = Stdlib.Queue\nlet f x = Q.push x jobs", " jobs"},
        {"a.ml", "let f () = ArrayLabels.fold_left ~f:max ~init:0 grid", " grid"},
        {"a.ml", "let f () = BytesLabels.blit ~dst:b ~src:a ~len:1", " b a"},
        {"a.ml", "let f i = Hashtbl.reset tables.(i)", " tables tables"},
        {"a.ml", "class c = object val mutable n = 0 method get = 1 + n end", " n"},
        {"a.c", "void f(void) { totals.bytes += 1; }", " totals.bytes"},
        {"a.c", "void f(void) { pool->slots[2].count++; }", " pool.slots.count"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        SCOPED(arena_release) struct arena arena = {0};
        SCOPED(buffer_release) struct buffer keys = {0};
        struct source *source =
            source_parse(&arena, str_from(cases[i].path), str_from(cases[i].text));
        VEC_EACH (access, &accesses_of(&arena, source)->all) {
            bool is_plain_c_read = !source->is_ocaml && access->form == ACCESS_READ;
            if (access_is_whole(access) && !is_plain_c_read)
                buffer_format(&keys, " %.*s", STR_ARG(access->key));
        }
        CHECK_STR(buffer_str(&keys), cases[i].keys, cases[i].text);
    }
}

// The line that holds "@", which is in a comment; 0 if there is none.
static uint32_t marked_line(const char *text) {
    uint32_t line = 1;
    for (const char *at = text; *at && *at != '@'; at++)
        line += *at == '\n';
    return strchr(text, '@') ? line : 0;
}

static const struct access *first_on_line(struct arena *arena, struct source *source,
                                          uint32_t line) {
    VEC_EACH (access, &accesses_of(arena, source)->all) {
        if (access_is_whole(access) && source->tokens.items[access->expression.first].line == line)
            return access;
    }
    return NULL;
}

static void test_an_access_through_edits(void **state) {
    (void)state;
    static const struct {
        const char *name, *before, *after;
    } cases[] = {
        {"rewritten whole", "let f s n =\n s.count <- n (*@*)\n",
         "let f s n =\n if n < 0 then () else\n s.count <- max 0 (clamp ~upto:9 n) (*@*)\n"},
        {"other data in its place",
         "type t = { mutable count : int; mutable peak : int }\n"
         "let f s n =\n s.count <- n (*@*)\n",
         "type t = { mutable count : int; mutable peak : int }\nlet f s n =\n s.peak <- n\n"},
        {"its data renamed", "let n = ref 0\nlet f () =\n n := 1 (*@*)\n",
         "let hits = ref 0\nlet f () =\n hits := 1 (*@*)\n"},
        {"its function renamed", "let n = ref 0\nlet f () =\n n := !n + 1 (*@*)\n",
         "let n = ref 0\nlet count () =\n n := !n + 1 (*@*)\n"},
        {"moved into a helper", "let f s =\n log ();\n s.count <- 0 (*@*)\n",
         "let reset s =\n s.count <- 0 (*@*)\nlet f s =\n log ();\n reset s\n"},
        {"deleted, and another function's stays",
         "let f () =\n n := 1 (*@*)\nlet g () =\n n := 1\n",
         "let f () = ()\nlet g () =\n n := 1\n"},
        {"the second of two, swapped", "let f () =\n n := 0;\n work ();\n n := limit () (*@*)\n",
         "let f () =\n n := limit (); (*@*)\n work ();\n n := 0\n"},
        {"the second of two, deleted", "let f () =\n n := 0;\n work ();\n n := limit () (*@*)\n",
         "let f () =\n n := 0;\n work ()\n"},
        {"passed to a function now", "let f s =\n 1 + s.count (*@*)\n",
         "let f s =\n print_int\n s.count (*@*)\n"},
        {"an element gets a name", "let f i =\n cells.(i).uses <- 0 (*@*)\n",
         "let f i =\n let c = cells.(i) in\n c.uses <- 0 (*@*)\n"},
        {"a row gets a name", "let f i j =\n board.(i).(j) <- 0 (*@*)\n",
         "let f i j =\n let row = board.(i) in\n row.(j) <- 0 (*@*)\n"},
        {"an element of another array",
         "let a = mk ()\nlet f i =\n let c = a.(i) in\n c.uses <- 0 (*@*)\n",
         "let a = mk ()\nlet f i =\n let c = b.(i) in\n c.uses <- 0\n"},
        {"its local is computed now", "let f i =\n let c = a.(i) in\n c.uses <- 0 (*@*)\n",
         "let f i =\n let c = find a i in\n c.uses <- 0 (*@*)\n"},
        {"its local is a path now", "let f i =\n let c = find a i in\n c.uses <- 0 (*@*)\n",
         "let f i =\n let c = a.(i) in\n c.uses <- 0 (*@*)\n"},
        {"a loop made an iterator",
         "let f () = for i = 0 to 3 do\n all.(i).busy <- true (*@*)\ndone",
         "let f () = Array.iter (fun w ->\n w.busy <- true (*@*)\n) all"},
        {"its record is a pattern now", "let f t =\n incr t.pending (*@*)\n",
         "let f { pending; _ } =\n incr pending (*@*)\n"},
        {"another field of a pattern", "let f t =\n t.left.size <- 0 (*@*)\n",
         "let f { right; _ } =\n right.size <- 0\n"},
        {"the variable of a case renamed",
         "let n = 1\nlet f = function Node n ->\n n.weight <- 1 (*@*)\n",
         "let n = 1\nlet f = function Node node ->\n node.weight <- 1 (*@*)\n"},
        {"another instance variable",
         "class c = object val mutable a = 0 val mutable b = 0 method set =\n a <- 1 (*@*)\nend",
         "class c = object val mutable a = 0 val mutable b = 0 method set =\n b <- 1\nend"},
        {"its table passed to a helper", "let f table k =\n Hashtbl.replace table k 1 (*@*)\n",
         "let put h k =\n Hashtbl.replace h k 1 (*@*)\nlet f table k =\n put table k\n"},
        {"the helper touches its other argument", "let f a b =\n a := 1 (*@*)\n",
         "let put x y =\n y := 1\nlet f a b =\n put a b\n"},
        {"the write leaves, and the read is rewritten",
         "let f t =\n if t.n = 0 then\n t.n <- 1 (*@*)\n",
         "let set t =\n t.n <- 1 (*@*)\nlet f t =\n match t with { n = 0 } -> set t\n"},
        {"its field is gone, and an older one takes its place",
         "type t = { mutable count : int; mutable peak : int }\nlet f s =\n s.count <- 1 (*@*)\n",
         "type t = { mutable peak : int }\nlet f s =\n s.peak <- 1\n"},
        {"its global is gone, and a later one takes its place",
         "let n = ref 0\nlet f () =\n n := 1 (*@*)\nlet peak = ref 0\n",
         "let peak = ref 0\nlet f () =\n peak := 1\n"},
        {"its name now hides other data", "let m = ref 0\nlet f () =\n n := 1 (*@*)\n",
         "let m = ref 0\nlet f () =\n let n = m in\n n := 1\n"},
        {"a pattern's field, and then another", "let f { left; _ } =\n left.size <- 1 (*@*)\n",
         "let f t =\n t.right.size <- 1\n"},
        {"another parameter's field", "let f t =\n t.stats.count <- 1 (*@*)\n",
         "let f t other =\n log t.stats;\n other.count <- 1\n"},
        {"a parameter renamed, whose type has its name", "let f (t : t) =\n t.count <- 1 (*@*)\n",
         "let f (stats : t) =\n stats.count <- 1 (*@*)\n"},
        {"a parameter renamed behind its label", "let f ~table =\n Hashtbl.reset table (*@*)\n",
         "let f ~table:h =\n Hashtbl.reset h (*@*)\n"},
        {"renamed, and counted with incr", "let n = ref 0\nlet f () =\n n := !n + 1 (*@*)\n",
         "let hits = ref 0\nlet f () =\n incr hits (*@*)\n"},
        {"an iterator's function gets a name",
         "let f () = List.iter (fun r ->\n r := 1) all (*@*)\n",
         "let reset r =\n r := 1 (*@*)\nlet f () = List.iter reset all\n"},
        {"a case made an iterator", "let f t = match t.cur with Some c ->\n c.n <- 1 (*@*)\n",
         "let f t = Option.iter (fun c ->\n c.n <- 1) t.cur (*@*)\n"},
        {"in another function, after a float",
         "let sum = ref 0.\nlet f () =\n sum := 1. (*@*)\nlet g () = 2.\n",
         "let sum = ref 0.\nlet f () = 1.\nlet g () =\n sum := 2.\n"},
        {"made atomic", "let f () =\n incr n (*@*)\n", "let f () =\n Atomic.incr n\n"},
        {"the same field of another record", "let f t =\n t.left.size <- 0 (*@*)\n",
         "let f t =\n ignore t.left;\n t.right.size <- 0\n"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        SCOPED(arena_release) struct arena arena = {0};
        struct source *before = source_parse(&arena, STR("a.ml"), str_from(cases[i].before));
        struct source *after = source_parse(&arena, STR("a.ml"), str_from(cases[i].after));
        const struct access *access = first_on_line(&arena, before, marked_line(cases[i].before));
        CHECK(access, "%s", cases[i].name);
        struct anchor anchor = access_anchor_make(&arena, before, access, NULL);
        uint32_t line = access_find(&arena, &anchor, after, (struct access_search){0}).first_line;
        CHECK(line == marked_line(cases[i].after), "%s: line %u", cases[i].name, line);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_data_of_each_form),
        cmocka_unit_test(test_an_access_through_edits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
