#include "server/judge/attribution.h"
#include "common/buffer.h"
#include "server/tsan/parser.h"
#include "tests/unit/check.h"

#define FILE_OF(lines, path) "file 00000000000000000000000000000000 " #lines " " path "\n"
#define FILES                                                                                      \
    FILE_OF(20, "lib/compile.ml")                                                                  \
    FILE_OF(20, "lib/buffer.ml")                                                                   \
    FILE_OF(20, "lib/stubs.c")                                                                     \
    FILE_OF(20, "src/memory.c") FILE_OF(20, "test/main.ml") FILE_OF(300, "vendor/hash/hash.ml")
#define DUNE FILES "library app lib\nunwrapped vendor/hash\nvendored vendor\n"
#define CALLER "|camlDune__exe__Main.f_1 test/main.ml:3"

struct parts {
    struct tree_reader reader;
    struct split_tree split;
};

static bool read_part(struct tree_reader *reader, UNUSED struct arena *arena, struct str hash,
                      struct str *text) {
    *text = *(const struct str *)map_get(&((struct parts *)reader)->split.parts, hash);
    return true;
}

// The state is how many other files the checkout has. Enough of them put its tree in parts.
static void test_site_of_a_stack(void **state) {
    static const struct {
        const char *name, *tree, *frames, *want;
    } cases[] = {
        {"runtime and stdlib", DUNE,
         "caml_modify runtime/memory.c:9|camlStdlib__Buffer.add_2 buffer.ml:9" CALLER,
         "test/main.ml:3"},
        {"the runtime's bare file name", DUNE, "do_some_marking memory.c:9" CALLER,
         "test/main.ml:3"},
        {"own library", DUNE, "camlApp__Compile.f_1 lib/compile.ml:9" CALLER, "lib/compile.ml:9"},
        {"an installed library's same path", DUNE, "camlRe__Compile.f_1 lib/compile.ml:9" CALLER,
         "test/main.ml:3"},
        {"the same without dune files", FILES,
         "camlRe__Compile.f_1 lib/compile.ml:9|camlRe__Core.g_2 lib/core.ml:9" CALLER,
         "test/main.ml:3"},
        {"the same outside any dune library", DUNE,
         "camlRe__Main.f_1 test/main.ml:9|camlApp__Compile.f_1 lib/compile.ml:9",
         "lib/compile.ml:9"},
        {"code in a file that no tree lists", FILES, "f src/rows.txt:2|g lib/stubs.c:4",
         "src/rows.txt:2"},
        {"vendored", DUNE, "camlHash.f_1 vendor/hash/hash.ml:9" CALLER, "test/main.ml:3"},
        {"inlined stdlib", DUNE, "camlApp__Compile.f_1 /workspace_root/buffer.ml:9",
         "lib/compile.ml:0"},
        {"inlined, at a line that the file lacks", DUNE,
         "camlDune__exe__Main.f_1 lib/compile.ml:641" CALLER, "test/main.ml:0"},
        {"inlined own code", DUNE, "camlDune__exe__Main.f_1 lib/compile.ml:9", "lib/compile.ml:9"},
        {"no position", DUNE, "camlApp__Compile.f_1 <null>", "lib/compile.ml:0"},
        {"sandbox", DUNE, "caml_my_stub /x/_build/.sandbox/9f/default/lib/stubs.c:9" CALLER,
         "lib/stubs.c:9"},
        {"system header", FILES, "memcpy <null>|f /usr/include/memory.c:9|g /ci/src/memory.c:4",
         "src/memory.c:4"},
        {"a package's file with a path of the checkout", FILES,
         "f /ci/build/_deps/z-src/src/memory.c:9|g /ci/lib/stubs.c:4", "lib/stubs.c:4"},
        {"a checkout named like a package manager", FILES,
         "f /h/vcpkg-app/src/memory.c:9|g lib/stubs.c:4", "src/memory.c:9"},
        {"a checkout in a package's folder", FILES "root /opt/_deps/app\n",
         "f /opt/_deps/app2/lib/stubs.c:2|g /opt/_deps/app/_deps/z/lib/stubs.c:2|"
         "h /opt/_deps/app/src/memory.c:9",
         "src/memory.c:9"},
        {"the project's namespace without -g", FILES, "kiln::A::f() <null>|kiln::g() lib/stubs.c:4",
         ":0"},
        {"a library's namespace without -g", FILES, "absl::A::f() <null>|kiln::g() lib/stubs.c:4",
         "lib/stubs.c:4"},
        {"the project's prefix without -g", FILES,
         "sqlite3_step <null>|kiln_f <null>|kiln_g lib/stubs.c:4", ":0"},
        {"a library's prefix without -g", FILES, "sqlite3_step <null>|kiln_g lib/stubs.c:4",
         "lib/stubs.c:4"},
        {"libstdc++'s debug mode", NULL, "__gnu_debug::_Safe::_M_swap() <null>|g a.c:4", "a.c:4"},
        {"a template of a lambda", NULL, "void std::sort<f()::$_0>(f()::$_0) <null>|g a.c:4",
         "a.c:4"},
        {"a return type", NULL, "std::string kiln::f<int>() a.c:2|g a.c:4", "a.c:2"},
        {"Rust's library", NULL,
         "core::ptr::write::<u8> <null>|<[u8]>::swap <null>|<T as core::ops::Drop>::drop <null>|"
         "alloc::vec::Vec$LT$T$GT$::push::h3db29ffea62b6029 <null>|"
         "<a::B as core::ops::Drop>::drop a.rs:4",
         "a.rs:4"},
        {"a C++ namespace named like it", NULL, "core::f(int) a.c:2|g a.c:4", "a.c:2"},
        {"libc++'s bare file name", FILES, "std::__1::allocator<int>::f() memory.c:9|g stubs.c:4",
         "lib/stubs.c:4"},
        {"Bazel's copy of a header", FILES,
         "f /proc/self/cwd/bazel-out/k8/bin/external/z/_virtual_includes/z/memory.c:2|"
         "g /proc/self/cwd/bazel-out/k8/bin/src/_virtual_includes/m/kiln/memory.c:9",
         "src/memory.c:9"},
        {"two spellings", NULL, "f ../src/a.c:2|f /p/build/../src/a.c:3", "/p/src/a.c:2"},
        {"two files", NULL, "f a.c:2|f /p/net/a.c:3|f /p/disk/a.c:3", "a.c:2"},
        {"only a package's frames", FILES, "f /ci/build/_deps/z/src/memory.c:9", "z"},
        {"no checkout", NULL,
         "camlRe__Core.f_1 /h/.opam/5/lib/re/core.ml:9|camlApp__A.f_1 /p/_build/default/lib/a.ml:2",
         "lib/a.ml:2"},
        {"none of the project's", DUNE,
         "caml_modify runtime/memory.c:9|camlRe__Core.f_1 lib/core.ml:9", "Re"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        SCOPED(arena_release) struct arena arena = {0};
        SCOPED(buffer_release) struct buffer text = {0};
        buffer_add(&text, STR("WARNING: ThreadSanitizer: data race (pid=1)\n"
                              "  Write of size 8 at 0x10 by thread T1:\n"));
        struct str frames = str_from(cases[i].frames);
        struct str frame;
        for (unsigned number = 0; str_next(&frames, '|', &frame); number++)
            buffer_format(&text, "    #%u %.*s (t.exe+0x%u0)\n", number, STR_ARG(frame),
                          number + 1);
        SCOPED(buffer_release) struct buffer files = {0};
        buffer_add(&files, str_from(cases[i].tree));
        struct str root = str_slice(str_from(cases[i].tree),
                                    str_find(buffer_str(&files), STR("root /")), SIZE_MAX);
        for (int other = 0; other < *(const int *)*state; other++)
            buffer_format(&files, FILE_OF(9, "other/unit%d.c"), other);
        struct parts parts = {{.read = read_part}, tree_split(&arena, buffer_str(&files))};
        struct str top = arena_format(&arena, "%.*s%.*s", STR_ARG(parts.split.top), STR_ARG(root));
        struct log log = {0};
        struct tree tree;
        struct error err;
        CHECK(log_parse(&arena, buffer_str(&text), &log, &err) &&
                  tree_parse(&arena, top, &tree, &err),
              "%s: %s", cases[i].name, err.text);
        tree.reader = &parts.reader;
        const struct attribution *attributions =
            frames_attribute(&arena, &log, cases[i].tree ? &tree : NULL, NULL);
        const struct stack *stack = log.reports.items[0].sections[0].stack;
        const struct attribution *site =
            &attributions[stack->frames.items[stack_site_frame(attributions, stack)]->index];
        struct str got = site->owner == OWNER_PROJECT
                             ? arena_format(&arena, "%.*s:%u", STR_ARG(site->path), site->line)
                             : site->library;
        CHECK_STR(got, cases[i].want, cases[i].name);
    }
}

int main(void) {
    static int few = 0, many = 300;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(test_site_of_a_stack, &few),
        cmocka_unit_test_prestate(test_site_of_a_stack, &many),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
