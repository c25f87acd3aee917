#include "common/test.h"

#include "common/json_fields.h"
#include "common/text.h"

#define LINE_START "racebook: test "

static const char *const told_by_names[] = {
    [TOLD_BY_NOTHING] = "",    [TOLD_BY_ALCOTEST] = "alcotest",     [TOLD_BY_QCHECK] = "qcheck",
    [TOLD_BY_OUNIT] = "ounit", [TOLD_BY_GOOGLETEST] = "googletest", [TOLD_BY_CTEST] = "ctest",
    [TOLD_BY_CRAM] = "cram",   [TOLD_BY_INLINE] = "inline",         [TOLD_BY_FRAME] = "frame",
};

struct str told_by_name(enum told_by told_by) {
    return str_from(told_by_names[told_by]);
}

struct str test_case_name(const struct test *test) {
    return test->cases.count == 1 ? test->cases.items[0].name : STR("");
}

void test_add_case(struct arena *arena, struct test *test, struct test_case added) {
    added.name = text_cut(added.name, TEST_NAME_MAX_BYTES);
    bool is_wanted = added.name.len > 0 && test->cases.count < TEST_MAX_CASES;
    VEC_EACH (other, &test->cases)
        is_wanted &= !str_equal(other->name, added.name);
    if (!is_wanted)
        return;
    added.name = arena_copy(arena, added.name);
    added.group = arena_copy(arena, added.group);
    VEC_PUSH(arena, &test->cases, added);
}

void test_write_cases(struct buffer *out, const struct test *test) {
    VEC_EACH (each, &test->cases)
        buffer_format(out, "%s%.*s", each > test->cases.items ? "\n" : "", STR_ARG(each->name));
}

bool test_seed_is_valid(struct str seed) {
    uint64_t number;
    str_eat(&seed, STR("-"));
    return str_to_u64(seed, 10, &number) && number <= INT64_MAX;
}

void test_write_line(struct buffer *out, const struct test *test) {
    json_t *cases = json_array();
    VEC_EACH (each, &test->cases)
        json_array_append_new(cases, json_text(each->name));
    // Part of a command would be worse than none.
    struct str command = test->command.len <= TEST_COMMAND_MAX_BYTES ? test->command : STR("");
    SCOPED(json_release)
    json_t *object =
        JSON_OBJECT_OF({"program", json_text(test->program)}, {"cases", cases},
                       {"told_by", json_text(told_by_name(test->told_by))},
                       {"seed", json_text(test->seed)}, {"command", json_text(command)});
    buffer_add(out, STR(LINE_START));
    json_write(out, object);
    buffer_add_char(out, '\n');
}

bool test_is_own_line(struct str line) {
    return str_starts(line, STR(LINE_START "{"));
}

struct test *test_read_line(struct arena *arena, struct str line) {
    struct error damaged;
    str_eat(&line, STR(LINE_START));
    SCOPED(json_release) json_t *object = json_parse(line, &damaged);
    if (!object)
        return NULL;
    struct test *test = ARENA_NEW(arena, struct test, 1);
    struct str seed = json_get_str(object, "seed"), command = json_get_str(object, "command");
    test->program =
        arena_copy(arena, text_cut(json_get_str(object, "program"), TEST_NAME_MAX_BYTES));
    test->seed = arena_copy(arena, test_seed_is_valid(seed) ? seed : STR(""));
    test->command = arena_copy(arena, command.len <= TEST_COMMAND_MAX_BYTES ? command : STR(""));
    for (enum told_by each = 0; each < COUNT(told_by_names); each++)
        if (str_equal(json_get_str(object, "told_by"), told_by_name(each)))
            test->told_by = each;
    size_t i;
    const json_t *name;
    json_array_foreach (json_object_get(object, "cases"), i, name)
        test_add_case(arena, test, (struct test_case){.name = json_str(name)});
    return test;
}
