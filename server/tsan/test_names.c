#include "server/tsan/test_names.h"

#include "common/map.h"
#include "common/test_tracker.h"
#include "common/text.h"

#include <stdlib.h>
#include <string.h>

// Programs whose lines have different prefixes, and ctest's tests, that may run at the same time.
enum { STREAMS_MAX = 32, CTESTS_MAX = 64 };

struct stream {
    struct prefix prefix;
    struct test_tracker tracker;
    uint64_t last_use; // 0 if it is free.
};

// A test that a runner has named. It becomes a `struct test` only if it has a report.
struct run_test {
    uint64_t number; // ctest's.
    enum told_by told_by;
    struct buffer name, program;
    struct test *test;
};

struct test_names {
    struct arena *arena;
    struct stream streams[STREAMS_MAX];
    size_t stream_count;
    uint64_t use_count;
    struct run_test ctests[CTESTS_MAX]; // By their numbers, which they have before each line.
    struct run_test printed;            // The one whose output a runner prints, now that it failed.
    struct test *of_input;              // By the input's name.
    struct map own_lines;
    const struct test *own; // By racebook's last line, for the reports of one process.
    uint32_t own_pid;
};

struct test_names *test_names_create(struct arena *arena) {
    struct test_names *names = allocated(calloc(1, sizeof(*names)));
    names->arena = arena;
    return names;
}

static void forget_run_test(struct run_test *test) {
    buffer_release(&test->name);
    buffer_release(&test->program);
    *test = (struct run_test){0};
}

static void forget_input(struct test_names *names) {
    for (; names->stream_count > 0; names->stream_count--)
        test_tracker_release(&names->streams[names->stream_count - 1].tracker);
    for (size_t i = 0; i < CTESTS_MAX; i++)
        forget_run_test(&names->ctests[i]);
    forget_run_test(&names->printed);
    names->own = names->of_input = NULL;
}

void test_names_release(struct test_names **names) {
    if (*names)
        forget_input(*names);
    free(*names);
    *names = NULL;
}

void test_names_begin(struct test_names *names, struct str input_name) {
    forget_input(names);
    struct test_case found;
    if (!output_file_read(names->arena, input_name, &found))
        return;
    names->of_input = ARENA_NEW(names->arena, struct test, 1);
    names->of_input->told_by = TOLD_BY_ALCOTEST;
    test_add_case(names->arena, names->of_input, found);
}

static struct stream *find_stream(struct test_names *names, const struct prefix *prefix) {
    for (size_t i = 0; i < names->stream_count; i++)
        if (prefix_equal(&names->streams[i].prefix, prefix))
            return &names->streams[i];
    return NULL;
}

static struct stream *add_stream(struct test_names *names, const struct prefix *prefix) {
    struct stream *stream =
        &names->streams[names->stream_count < STREAMS_MAX ? names->stream_count++ : 0];
    for (size_t i = 0; stream->last_use > 0 && i < names->stream_count; i++)
        stream = names->streams[i].last_use < stream->last_use ? &names->streams[i] : stream;
    test_tracker_release(&stream->tracker);
    *stream = (struct stream){*prefix, {.arena = names->arena}, 0};
    return stream;
}

static void read_output(struct test_names *names, const struct output_line *line) {
    struct prefix prefix;
    prefix_init(&prefix, line->before);
    struct stream *stream = find_stream(names, &prefix);
    if (line->kind != OUTPUT_CASE_END) {
        stream = stream ? stream : add_stream(names, &prefix);
        stream->last_use = ++names->use_count;
    }
    // What a case left of a line looks like another prefix.
    bool is_read = stream && test_tracker_read(&stream->tracker, line);
    for (size_t i = 0; !is_read && i < names->stream_count; i++)
        is_read = test_tracker_read(&names->streams[i].tracker, line);
}

static void name_run_test(struct run_test *test, enum told_by told_by, struct str name) {
    forget_run_test(test);
    test->told_by = told_by;
    buffer_add(&test->name, text_cut(name, TEST_NAME_MAX_BYTES));
}

// "26: REST", after any blanks.
static bool eat_ctest_number(struct str *text, uint64_t *number) {
    *text = str_trim(*text);
    size_t end = str_find(*text, STR(": "));
    bool is_number = end != STR_NOWHERE && str_to_u64(str_slice(*text, 0, end), 10, number);
    *text = str_slice(*text, is_number ? end + 2 : 0, text->len);
    return is_number;
}

// The number that ends `text`, before a colon; or 0.
static uint64_t last_number(struct str text) {
    uint64_t number = 0;
    size_t start = str_eat_end(&text, STR(":")) ? text.len : 0;
    while (start > 0 && text.ptr[start - 1] >= '0' && text.ptr[start - 1] <= '9')
        start--;
    str_to_u64(str_slice(text, start, text.len), 10, &number);
    return number;
}

// A runner prints the output of one test after the other, so none of the last one's cases goes on.
static void end_printed(struct test_names *names, struct str before) {
    struct prefix prefix;
    prefix_init(&prefix, before);
    struct stream *stream = find_stream(names, &prefix);
    if (stream && names->printed.told_by)
        test_tracker_release(&stream->tracker);
    forget_run_test(&names->printed);
}

// "    Start 26: NAME", "26: Test command: PATH ARGUMENTS", "3/9 Test #26: NAME ....***Failed".
static void read_ctest(struct test_names *names, struct str line) {
    uint64_t number;
    size_t at = str_find(line, STR("Start "));
    struct str rest = str_slice(line, at, line.len), word;
    if (str_eat(&rest, STR("Start ")) && eat_ctest_number(&rest, &number)) {
        end_printed(names, str_slice(line, 0, at));
        name_run_test(&names->ctests[number % CTESTS_MAX], TOLD_BY_CTEST, rest);
        names->ctests[number % CTESTS_MAX].number = number;
        return;
    }
    at = str_find(line, STR(" Test "));
    struct str before = str_slice(line, 0, at);
    rest = str_trim(str_slice(line, before.len + STR(" Test ").len, line.len));
    if (str_eat(&rest, STR("command: ")) && str_next(&rest, ' ', &word)) {
        struct run_test *test = &names->ctests[last_number(before) % CTESTS_MAX];
        if (test->number == last_number(before) && test->program.len == 0)
            buffer_add(&test->program, text_cut(str_after_last(word, '/'), TEST_NAME_MAX_BYTES));
    } else if (str_eat(&rest, STR("#")) && eat_ctest_number(&rest, &number)) {
        before.len -= str_after_last(before, ' ').len;
        end_printed(names, before);
        if (str_contains(rest, STR("***")))
            name_run_test(&names->printed, TOLD_BY_CTEST,
                          str_slice(rest, 0, str_find(rest, STR(" ."))));
    } else if (str_contains(line, STR("% tests passed, "))) {
        forget_run_test(&names->printed);
    }
}

// dune starts each failure with `File "PATH", line 1, ...`, and a cram test's diff follows that.
static void read_dune(struct test_names *names, struct str line) {
    size_t at = str_find(line, STR("File \""));
    struct str rest = str_slice(line, at, line.len), path;
    if (!str_eat(&rest, STR("File \"")) || !str_next(&rest, '"', &path) ||
        !str_starts(rest, STR(", line")) || names->printed.told_by == TOLD_BY_CTEST)
        return;
    forget_run_test(&names->printed);
    str_eat_end(&path, STR("/run.t"));
    if (str_ends(path, STR(".t")))
        name_run_test(&names->printed, TOLD_BY_CRAM, path);
}

void test_names_read_own(struct test_names *names, struct str line) {
    struct map_entry *entry = map_entry(names->arena, &names->own_lines, line);
    if (!entry->value)
        entry->value = test_read_line(names->arena, line);
    names->own = entry->value;
    names->own_pid = 0;
}

void test_names_read(struct test_names *names, struct str line) {
    struct output_line output;
    if (output_line_read(line, &output))
        read_output(names, &output);
    else if (memchr(line.ptr, '"', line.len))
        read_dune(names, line);
    else if (memchr(line.ptr, ':', line.len) || memchr(line.ptr, '%', line.len))
        read_ctest(names, line);
}

static const struct test *test_of_run(struct test_names *names, struct run_test *run) {
    if (run->test)
        return run->test;
    run->test = ARENA_NEW(names->arena, struct test, 1);
    run->test->told_by = run->told_by;
    run->test->program = arena_copy(names->arena, buffer_str(&run->program));
    test_add_case(names->arena, run->test, (struct test_case){.name = buffer_str(&run->name)});
    return run->test;
}

static struct run_test *find_run_test(struct test_names *names, const struct prefix *prefix) {
    struct str text = {prefix->text, prefix->len};
    uint64_t number = last_number(text);
    struct run_test *numbered = &names->ctests[number % CTESTS_MAX];
    if (number > 0)
        return numbered->number == number ? numbered : NULL;
    // Output that follows a cram test's diff is another test's.
    if (names->printed.told_by == TOLD_BY_CRAM && !str_ends(text, STR("+")) &&
        !str_ends(text, STR("+|")))
        return NULL;
    return names->printed.told_by ? &names->printed : NULL;
}

const struct test *test_names_current(struct test_names *names, const struct prefix *prefix,
                                      uint32_t pid) {
    if (names->own && (names->own_pid == 0 || names->own_pid == pid)) {
        names->own_pid = pid;
        return names->own;
    }
    struct run_test *run = find_run_test(names, prefix);
    struct stream *stream = find_stream(names, prefix);
    struct test *test = stream ? test_tracker_current(&stream->tracker) : NULL;
    if (!test || (test->cases.count == 0 && test != stream->tracker.unnamed && run) ||
        (run && run->told_by == TOLD_BY_CRAM))
        return run ? test_of_run(names, run) : names->of_input;
    if (run && test->program.len == 0)
        test->program = test_of_run(names, run)->program;
    return names->of_input ? names->of_input : test;
}
