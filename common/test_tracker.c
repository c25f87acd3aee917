#include "common/test_tracker.h"

#include "common/text.h"

#include <string.h>

enum { RUNNING_MAX_BYTES = 16 << 10 };

void test_tracker_release(struct test_tracker *tracker) {
    buffer_release(&tracker->running);
    buffer_release(&tracker->seed);
    *tracker =
        (struct test_tracker){.arena = tracker->arena, .is_one_process = tracker->is_one_process};
}

struct test *test_tracker_current(struct test_tracker *tracker) {
    if (tracker->current)
        return tracker->current;
    struct test *test = tracker->current = ARENA_NEW(tracker->arena, struct test, 1);
    test->seed = arena_copy(tracker->arena, buffer_str(&tracker->seed));
    test->seed_told_by = tracker->seed_told_by;
    for (struct str rest = buffer_str(&tracker->running), name; str_next(&rest, '\n', &name);)
        test_add_case(tracker->arena, test, (struct test_case){.name = name});
    test->told_by = test->cases.count > 0 ? tracker->told_by : TOLD_BY_NOTHING;
    if (tracker->alcotest == ALCOTEST_UNCAPTURED)
        tracker->unnamed = test;
    return test;
}

static void start_case(struct test_tracker *tracker, enum told_by told_by, struct str name) {
    tracker->told_by = told_by;
    tracker->current = NULL;
    if (tracker->running.len < RUNNING_MAX_BYTES)
        buffer_format(&tracker->running, "%.*s\n", STR_ARG(text_cut(name, TEST_NAME_MAX_BYTES)));
}

static void end_all_cases(struct test_tracker *tracker) {
    buffer_resize(&tracker->running, 0);
    tracker->current = NULL;
}

static bool end_case(struct test_tracker *tracker, const struct output_line *line) {
    struct buffer *running = &tracker->running;
    for (struct str rest = buffer_str(running), name; str_next(&rest, '\n', &name);) {
        if (!str_equal(name, text_cut(line->text, TEST_NAME_MAX_BYTES)))
            continue;
        size_t start = (size_t)(name.ptr - running->ptr), end = start + name.len + 1;
        memmove(running->ptr + start, running->ptr + end, running->len - end);
        buffer_resize(running, running->len - (end - start));
        if (tracker->current && tracker->current->cases.count == 1)
            tracker->current->is_skipped = line->is_skipped;
        tracker->current = NULL;
        return true;
    }
    return false;
}

// A start may come twice. QCheck writes it again and again, at times with "(shrinking: 3)" after
// it.
static bool is_running(const struct test_tracker *tracker, const struct output_line *line) {
    for (struct str rest = buffer_str(&tracker->running), name; str_next(&rest, '\n', &name);) {
        struct str text = text_cut(line->text, TEST_NAME_MAX_BYTES);
        if (str_eat(&text, name) &&
            (text.len == 0 || (line->told_by == TOLD_BY_QCHECK && str_starts(text, STR(" (")))))
            return true;
    }
    return false;
}

static void read_start(struct test_tracker *tracker, const struct output_line *line) {
    if (tracker->alcotest != ALCOTEST_OUTSIDE || is_running(tracker, line))
        return;
    // Only OUnit runs cases side by side in one process.
    if (tracker->is_one_process && line->told_by != TOLD_BY_OUNIT)
        end_all_cases(tracker);
    start_case(tracker, line->told_by, line->text);
}

static struct str alcotest_name(struct arena *arena, const struct output_line *line) {
    const char *colon = line->group.len > 0 ? ": " : "";
    return line->text.len > 0
               ? arena_format(arena, "%.*s%s%.*s", STR_ARG(line->group), colon, STR_ARG(line->text))
               : arena_format(arena, "%.*s%s%u", STR_ARG(line->group), colon, line->number);
}

static void read_result(struct test_tracker *tracker, const struct output_line *line) {
    bool is_uncaptured = tracker->alcotest == ALCOTEST_UNCAPTURED;
    if (!is_uncaptured && tracker->alcotest != ALCOTEST_BETWEEN)
        return;
    struct test *test = tracker->unnamed;
    tracker->unnamed = tracker->current = NULL;
    if (!test || (is_uncaptured ? line->is_skipped : test->cases.items[0].number != line->number))
        return;
    test->cases.count = 0;
    test->told_by = TOLD_BY_ALCOTEST;
    test->is_skipped = line->is_skipped;
    test_add_case(tracker->arena, test,
                  (struct test_case){.name = alcotest_name(tracker->arena, line),
                                     .group = line->group,
                                     .number = line->number});
}

static void read_suite_start(struct test_tracker *tracker) {
    if (tracker->alcotest == ALCOTEST_CAPTURED)
        return;
    end_all_cases(tracker);
    tracker->unnamed = NULL;
    tracker->suite_count++;
    bool is_mixed = tracker->open_suite_count++ > 0 && !tracker->is_one_process;
    tracker->alcotest = is_mixed ? ALCOTEST_MIXED : ALCOTEST_UNCAPTURED;
}

static void read_program_end(struct test_tracker *tracker, const struct output_line *line) {
    // A suite may run QCheck's own runner within a case.
    if (tracker->alcotest != ALCOTEST_OUTSIDE && line->told_by != TOLD_BY_ALCOTEST)
        return;
    tracker->open_suite_count -= tracker->open_suite_count > 0;
    if (tracker->open_suite_count == 0)
        tracker->alcotest = ALCOTEST_OUTSIDE;
    if (line->told_by == TOLD_BY_ALCOTEST)
        end_all_cases(tracker);
    buffer_release(&tracker->seed);
    tracker->current = tracker->unnamed = NULL;
}

static void read_seed(struct test_tracker *tracker, const struct output_line *line) {
    buffer_release(&tracker->seed);
    buffer_add(&tracker->seed, line->text);
    tracker->seed_told_by = line->told_by;
    if (!tracker->current || tracker->current != tracker->unnamed) {
        tracker->current = NULL;
        return;
    }
    tracker->current->seed = arena_copy(tracker->arena, line->text);
    tracker->current->seed_told_by = line->told_by;
}

static void read_failure(struct test_tracker *tracker, const struct output_line *line) {
    SCOPED(arena_release) struct arena scratch = {0};
    end_all_cases(tracker);
    tracker->unnamed = NULL;
    if (tracker->alcotest == ALCOTEST_MIXED)
        return;
    tracker->alcotest = ALCOTEST_FAILURE;
    start_case(tracker, TOLD_BY_ALCOTEST, alcotest_name(&scratch, line));
}

bool test_tracker_read(struct test_tracker *tracker, const struct output_line *line) {
    switch (line->kind) {
    case OUTPUT_SEED:
        read_seed(tracker, line);
        break;
    case OUTPUT_CASE_START:
        read_start(tracker, line);
        break;
    case OUTPUT_CASE_END:
        return end_case(tracker, line);
    case OUTPUT_SUITE_START:
        read_suite_start(tracker);
        break;
    case OUTPUT_RESULT:
        read_result(tracker, line);
        break;
    case OUTPUT_FAILURE:
        read_failure(tracker, line);
        break;
    case OUTPUT_PROGRAM_END:
        read_program_end(tracker, line);
        break;
    }
    return true;
}

void test_tracker_redirect(struct test_tracker *tracker, struct str from, struct str to) {
    struct test_case found;
    if (tracker->alcotest == ALCOTEST_CAPTURED) {
        // The case itself may redirect its output for a while.
        if (!str_equal(to, tracker->uncaptured_output))
            return;
        tracker->alcotest = ALCOTEST_BETWEEN;
        tracker->current = NULL;
    } else if (tracker->suite_count > 0 && output_file_read(tracker->arena, to, &found)) {
        end_all_cases(tracker);
        tracker->alcotest = ALCOTEST_CAPTURED;
        tracker->uncaptured_output = from;
        tracker->unnamed = test_tracker_current(tracker);
        tracker->unnamed->told_by = TOLD_BY_ALCOTEST;
        test_add_case(tracker->arena, tracker->unnamed, found);
    }
}
