#include "client/capture/test_log.h"

#include "client/capture/paths.h"
#include "common/path.h"

#include <stdio.h>
#include <unistd.h>

enum { PIECE_BYTES = 16 << 10 };

struct found_report {
    uint64_t start_bytes; // Of its ruler.
    // The inline tests in its stacks: the first in an access, and all in which threads were made.
    struct test accessing, spawning;
};

typedef VEC(struct found_report) found_report_vec;

static void list_cases(struct test_logs *logs) {
    struct capture *capture = logs->capture;
    struct str program = logs->origin.process->program.name;
    const struct test *runner = &logs->origin.runner.test;
    VEC_EACH (each, &runner->cases)
        map_add(capture->arena, &capture->tests.cases,
                arena_format(logs->origin.arena, "%s\n%s", program.ptr, each->name.ptr));
    MAP_EACH (entry, &logs->events->timelines) {
        VEC_EACH (period, (const period_vec *)entry->value) {
            for (size_t i = 0; !period->test->is_skipped && i < period->test->cases.count; i++)
                map_add(capture->arena, &capture->tests.cases,
                        arena_format(logs->origin.arena, "%s\n%s", program.ptr,
                                     period->test->cases.items[i].name.ptr));
        }
    }
}

struct test_logs test_logs_open(struct arena *arena, struct capture *capture,
                                const struct process *process) {
    struct test_logs logs = {.capture = capture};
    if (process->logs.count == 0 && !capture->tests.lists_cases)
        return logs;
    logs.events = ARENA_NEW(arena, struct events, 1);
    *logs.events = events_read(arena, process);
    const struct launch *launch = &logs.events->launch;
    logs.origin = (struct test_origin){
        .arena = arena,
        .root = path_resolve(arena, capture->root.len > 0 ? capture->root.ptr : "."),
        .run_command = capture->run->command,
        .process = process,
        .launch = launch,
        .runner = runner_find(arena, process, launch, capture->arena, &capture->tests.ctest_logs),
    };
    if (launch->arguments.count > 1 &&
        str_equal(launch->arguments.items[1], STR("inline-test-runner"))) {
        struct str workspace = launch_variable(launch, "DUNE_SOURCEROOT=");
        logs.sources = (struct inline_sources){
            .arena = arena, .root = workspace.len > 0 ? workspace : logs.origin.root};
    }
    if (capture->tests.lists_cases)
        list_cases(&logs);
    return logs;
}

static found_report_vec find_reports(struct test_logs *logs, FILE *log) {
    struct arena *arena = logs->origin.arena;
    found_report_vec reports = {0};
    uint64_t at = 0, ruler_bytes = 0;
    struct test *stack = NULL; // Where the frames that follow count.
    for (char piece[PIECE_BYTES]; fgets(piece, sizeof piece, log); at = (uint64_t)ftello(log)) {
        struct str line = str_from(piece);
        struct test_case found;
        if (str_contains(line, STR("WARNING: ThreadSanitizer: "))) {
            VEC_PUSH(arena, &reports, (struct found_report){.start_bytes = at - ruler_bytes});
            stack = &reports.items[reports.count - 1].accessing;
        } else if (logs->sources.root.len == 0 || reports.count == 0) {
            stack = NULL;
        } else if (!str_starts(line, STR("    #"))) {
            struct found_report *report = &reports.items[reports.count - 1];
            stack = str_starts(line, STR("  Thread T")) ? &report->spawning
                    : str_contains(line, STR(" by main thread")) &&
                            str_contains(line, STR(" of size ")) &&
                            !str_starts(line, STR("  Location ")) &&
                            report->accessing.cases.count == 0
                        ? &report->accessing
                        : NULL;
        } else if (stack && inline_test_of_frame(&logs->sources, line, &found)) {
            test_add_case(arena, stack, found);
        }
        ruler_bytes = str_contains(line, STR("==================")) ? line.len : 0;
    }
    return reports;
}

// `*period` goes on from the report before.
static struct test test_of(const struct test_logs *logs, const period_vec *periods, size_t *period,
                           const struct found_report *report) {
    struct test test = {0};
    if (periods && periods->count > 0) {
        while (*period + 1 < periods->count &&
               periods->items[*period + 1].log_bytes <= report->start_bytes)
            ++*period;
        test = *periods->items[*period].test;
    }
    const struct test *other = &logs->origin.runner.test;
    enum told_by told_by = other->told_by;
    if (report->accessing.cases.count + report->spawning.cases.count > 0) {
        other = report->accessing.cases.count > 0 ? &report->accessing : &report->spawning;
        told_by = TOLD_BY_INLINE;
    }
    // Only dune can give the programs of a cram test their files.
    if (other->cases.count > 0 && (test.cases.count == 0 || told_by != TOLD_BY_CTEST)) {
        test.cases = other->cases;
        test.told_by = told_by;
    }
    test.program = logs->origin.process->program.name;
    return test;
}

static struct str wider_command(const struct test_logs *logs, struct test test) {
    if (!test_command_is_faithful(&logs->origin, &(struct test){.seed = test.seed}))
        return test_command_of_run(&logs->origin);
    test.cases.count = 0;
    return test_command(&logs->origin, &test, COMMAND_TO_CAPTURE);
}

// Gives the test its command.
static void record(struct test_logs *logs, struct test *test) {
    const struct test_origin *origin = &logs->origin;
    struct test picked = *test;
    // Each of several suites would have to hold the case.
    if (test->told_by == TOLD_BY_ALCOTEST && logs->events->suite_count > 1)
        picked.cases.count = 0;
    test->command = test_command(origin, &picked, COMMAND_TO_SHOW);
    struct recorded_test recorded = {
        .program = test->program,
        .name = test_case_name(test),
        .shown = test->command,
        .command = test_command_is_faithful(origin, &picked)
                       ? test_command(origin, &picked, COMMAND_TO_CAPTURE)
                       : test_command_of_run(origin),
        .wider = wider_command(logs, picked),
        .file = test_command_builds(origin) ? STR("") : origin->process->program.file,
    };
    if (recorded.name.len > 0 && test->told_by == TOLD_BY_INLINE)
        recorded.place = arena_format(origin->arena, "%s/%s:%u", logs->sources.root.ptr,
                                      test->cases.items[0].group.ptr, test->cases.items[0].number);
    else if (recorded.name.len > 0)
        recorded.is_announced = STR("yes");
    recorded_tests_add(logs->capture->arena, &logs->capture->tests, recorded);
}

static bool is_same_test(const struct test *a, const struct test *b) {
    if (a->cases.count != b->cases.count || !str_equal(a->seed, b->seed))
        return false;
    const struct test_case *other = b->cases.items;
    VEC_EACH (each, &a->cases) {
        if (!other || !str_equal(each->name, other->name) || each->number != other->number)
            return false;
        other++;
    }
    return true;
}

static bool copy_bytes(FILE *from, FILE *to, uint64_t count) {
    char piece[PIECE_BYTES];
    for (size_t len = 1; count > 0 && len > 0; count -= len) {
        len = fread(piece, 1, count < sizeof piece ? count : sizeof piece, from);
        if (fwrite(piece, 1, len, to) != len || feof(from) || ferror(from))
            break;
    }
    return !ferror(from) && !ferror(to);
}

static bool copy_with_tests(struct test_logs *logs, const period_vec *periods, FILE *from,
                            FILE *to) {
    found_report_vec reports = find_reports(logs, from);
    if (ferror(from) || fseeko(from, 0, SEEK_SET) != 0)
        return false;
    uint64_t copied = 0;
    size_t period = 0;
    struct test last = {0};
    struct map reporting = {0};
    VEC_EACH (report, &reports) {
        struct test test = test_of(logs, periods, &period, report);
        const void *key[] = {periods && periods->count > 0 ? periods->items[period].test : NULL};
        map_add(logs->origin.arena, &reporting, MAP_KEY(key));
        if (report > reports.items && is_same_test(&test, &last))
            continue;
        record(logs, &test);
        last = test;
        SCOPED(buffer_release) struct buffer line = {0};
        test_write_line(&line, &test);
        if (!copy_bytes(from, to, report->start_bytes - copied) || fputs(line.ptr, to) < 0)
            return false;
        copied = report->start_bytes;
    }
    // A rule for a cram test covers all that it runs.
    if (periods && logs->origin.runner.test.told_by != TOLD_BY_CRAM)
        case_sequences_add(&logs->capture->sequences, &logs->origin, periods, &reporting,
                           logs->events->suite_count <= 1);
    return copy_bytes(from, to, UINT64_MAX);
}

void test_logs_mark(struct test_logs *logs, struct str path) {
    // What still runs may write more.
    if (logs->origin.process->is_alive)
        return;
    // Not a name that a log or a record has.
    const char *copy =
        arena_format(logs->origin.arena, "%.*s/marked", STR_ARG(path_parent(path))).ptr;
    FILE *from = fopen(path.ptr, "re"), *to = from ? fopen(copy, "wxe") : NULL;
    bool ok = to && copy_with_tests(logs, events_of_log(logs->events, logs->origin.process, path),
                                    from, to);
    if (from)
        fclose(from);
    if (to && (fclose(to) != 0 || !ok || rename(copy, path.ptr) != 0))
        unlink(copy);
}
