#include "common/buffer.h"
#include "server/source/tree_changes.h"
#include "tests/unit/check.h"

struct parts {
    struct tree_reader reader;
    struct split_tree split;
    size_t reads, failures;
};

static bool read_part(struct tree_reader *reader, UNUSED struct arena *arena, struct str hash,
                      struct str *text) {
    struct parts *parts = (struct parts *)reader;
    const struct str *found = map_get(&parts->split.parts, hash);
    parts->reads++;
    *text = found ? *found : STR("");
    return found;
}

static void fail_part(struct tree_reader *reader, UNUSED const struct error *err) {
    ((struct parts *)reader)->failures++;
}

// Of the files, every tenth is a `main.c`. `edited` is the number of one with other contents.
static struct str listing(struct arena *arena, size_t count, size_t edited) {
    SCOPED(buffer_release) struct buffer text = {0};
    for (size_t i = 0; i < count; i++) {
        buffer_format(&text, "file %032zx 9 ", i == edited ? SIZE_MAX : i);
        buffer_format(&text, i % 10 == 0 ? "src/d%zu/main.c\n" : "src/unit%zu.ml\n", i);
    }
    buffer_add(&text, STR("file 00000000000000000000000000000000 9 src/unit1.def\n"
                          "library Shop src\nvendored src/d10\n"));
    return arena_copy(arena, buffer_str(&text));
}

static struct tree *open_tree(struct arena *arena, struct str text, bool is_split) {
    struct parts *parts = ARENA_NEW(arena, struct parts, 1);
    *parts = (struct parts){.reader = {read_part, fail_part}, .split.top = text};
    if (is_split)
        parts->split = tree_split(arena, text);
    struct tree *tree = ARENA_NEW(arena, struct tree, 1);
    struct error err;
    CHECK(tree_parse(arena, parts->split.top, tree, &err), "%s", err.text);
    tree->reader = &parts->reader;
    return tree;
}

static struct parts *parts_of(const struct tree *tree) {
    return (struct parts *)tree->reader;
}

static void test_look_ups_read_few_parts(UNUSED void **state) {
    SCOPED(arena_release) struct arena arena = {0};
    const struct tree *tree = open_tree(&arena, listing(&arena, 6000, SIZE_MAX), true);
    CHECK(tree_find(tree, STR("src/unit77.ml")) && parts_of(tree)->reads == 2, "by path");
    CHECK(tree_resolve(tree, STR("/ci/_build/default/src/unit77.ml")) && parts_of(tree)->reads == 2,
          "a part is read once");
    const struct tree_file *file = tree_find_stem(tree, STR("Unit1"));
    CHECK(file && str_equal(file->path, STR("src/unit1.ml")) && !file->namesake, "a module");
    CHECK(tree_resolve(tree, STR("/ci/src/unit1.def")), "an unknown kind");
    CHECK(tree_resolve(tree, STR("/ci/src/d5990/main.c")) && !tree_resolve(tree, STR("main.c")),
          "one of many namesakes");
    CHECK(tree_is_vendored(tree, STR("src/d10/main.c")) && tree_libraries(tree, STR("src/a.ml")),
          "folders");
    CHECK(!tree_find(tree, STR("src/unit6001.ml")) && parts_of(tree)->failures == 0, "absent");
}

static void test_a_lost_part_is_a_failure(UNUSED void **state) {
    SCOPED(arena_release) struct arena arena = {0};
    const struct tree *tree = open_tree(&arena, listing(&arena, 300, SIZE_MAX), true);
    parts_of(tree)->split.parts = (struct map){0};
    CHECK(!tree_find(tree, STR("src/unit1.ml")) && parts_of(tree)->failures == 1, "told");
}

static void test_changes(UNUSED void **state) {
    static const struct {
        const char *name;
        size_t old_count, new_count;
        bool is_old_split;
        size_t max_reads;
    } cases[] = {
        {"both short", 100, 100, true, 0},         {"both long", 6000, 6000, true, 2},
        {"grown into parts", 200, 300, true, 99},  {"grown a level", 3000, 6000, true, 999},
        {"shrunk a level", 6000, 3000, true, 999}, {"stored whole", 6000, 6000, false, 999},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        SCOPED(arena_release) struct arena arena = {0};
        size_t before = cases[i].old_count, after = cases[i].new_count;
        const struct tree *old =
            open_tree(&arena, listing(&arena, before, SIZE_MAX), cases[i].is_old_split);
        const struct tree *now = open_tree(&arena, listing(&arena, after, 77), true);
        str_vec paths = {0};
        tree_changes(&arena, old, now, &paths);
        size_t edits = 0;
        VEC_EACH (path, &paths)
            edits += str_equal(*path, STR("src/unit77.ml"));
        CHECK(edits == 1 && paths.count == 1 + (after > before ? after - before : before - after),
              "%s: %zu paths", cases[i].name, paths.count);
        CHECK(parts_of(now)->reads <= cases[i].max_reads, "%s: %zu reads", cases[i].name,
              parts_of(now)->reads);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_look_ups_read_few_parts),
        cmocka_unit_test(test_a_lost_part_is_a_failure),
        cmocka_unit_test(test_changes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
