#include "server/ingest/report_tests.h"

#include "server/judge/test_frame.h"

struct finder {
    struct arena *arena;
    const struct attribution *attributions;
    struct arena scratch;
    struct map by_origin, by_line;
    struct buffer key;
};

static const struct test *make_test(struct finder *finder, const struct report *report,
                                    struct str program) {
    struct test test = report->test ? *report->test : (struct test){0};
    test.program = program.len > 0 ? program : test.program;
    if (test.cases.count == 0) {
        struct test framed = test_of_frames(&finder->scratch, finder->attributions, report);
        test.cases = framed.cases;
        test.told_by = framed.cases.count > 0 ? TOLD_BY_FRAME : TOLD_BY_NOTHING;
    }
    if (test.cases.count + test.program.len + test.seed.len == 0)
        return NULL;
    buffer_resize(&finder->key, 0);
    test_write_line(&finder->key, &test);
    struct map_entry *entry =
        map_entry(&finder->scratch, &finder->by_line, buffer_str(&finder->key));
    if (!entry->value) {
        struct test *kept = entry->value = ARENA_NEW(finder->arena, struct test, 1);
        *kept = test;
        kept->cases = (struct test){0}.cases;
        VEC_EACH (each, &test.cases)
            test_add_case(finder->arena, kept, *each);
    }
    return entry->value;
}

// Most reports repeat an earlier one.
static const struct test *find_test(struct finder *finder, const struct report *report,
                                    struct str program) {
    const void *origin[] = {report->test, program.ptr};
    buffer_resize(&finder->key, 0);
    buffer_add(&finder->key, MAP_KEY(origin));
    for (size_t i = 0; i < report->section_count; i++) {
        const struct section *section = &report->sections[i];
        if (section->stack && (section->kind == SECTION_THREAD || section_is_key(report, section)))
            buffer_add(&finder->key, MAP_KEY(section->stack->index));
    }
    struct map_entry *entry =
        map_entry(&finder->scratch, &finder->by_origin, buffer_str(&finder->key));
    if (!entry->value) {
        const struct test **found = entry->value =
            ARENA_NEW(&finder->scratch, const struct test *, 1);
        *found = make_test(finder, report, program);
    }
    return *(const struct test **)entry->value;
}

const struct test **report_tests_find(struct arena *arena, const struct log *log,
                                      const struct attribution *attributions,
                                      const program_vec *programs) {
    struct finder finder = {.arena = arena, .attributions = attributions};
    const struct test **tests = ARENA_NEW(arena, const struct test *, log->reports.count);
    for (size_t i = 0; i < log->reports.count; i++) {
        const struct report *report = &log->reports.items[i];
        int32_t program = log->inputs.items[report->input].program;
        bool is_known = program >= 0 && (size_t)program < programs->count;
        tests[i] = find_test(&finder, report, is_known ? programs->items[program].name : STR(""));
    }
    buffer_release(&finder.key);
    arena_release(&finder.scratch);
    return tests;
}
