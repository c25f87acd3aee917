#include "server/tsan/parser.h"
#include "common/file.h"
#include "common/limits.h"
#include "server/tsan/writer.h"
#include "tests/unit/check.h"

#define OPENING(pid) RULER "\nWARNING: ThreadSanitizer: data race (pid=" #pid ")\n"
#define WRITE "  Write of size 4 at 0x10 by thread T1:\n"
#define READ "  Previous read of size 4 at 0x10 by main thread:\n"
#define FRAME(number, name) "    #" #number " " #name " a.c:1 (p+0x1)\n"
#define BODY WRITE FRAME(0, f) FRAME(1, g) "\n" READ FRAME(0, h) "\n"
#define SUMMARY "SUMMARY: ThreadSanitizer: data race a.c:1 in f\n"
#define RACE(pid) OPENING(pid) BODY SUMMARY RULER "\n"
#define CRASH                                                                                      \
    "ThreadSanitizer:DEADLYSIGNAL\n==1==ERROR: ThreadSanitizer: SEGV on unknown address "          \
    "0x0\n" FRAME(0, x) "SUMMARY: ThreadSanitizer: SEGV a.c:1 in x\n==1==ABORTING\n"

static struct log parse(struct arena *arena, struct str text) {
    struct log log = {0};
    struct error err;
    CHECK(log_parse(arena, text, &log, &err), "%s", err.text);
    return log;
}

static struct str written(struct arena *arena, const struct log *log) {
    SCOPED(buffer_release) struct buffer text = {0};
    VEC_EACH (report, &log->reports)
        report_write(&text, report);
    return arena_copy(arena, buffer_str(&text));
}

static struct str forms(struct arena *arena) {
    struct str text;
    struct error err;
    CHECK(file_read(arena, "tests/data/forms.log", 1 << 20, &text, &err), "%s", err.text);
    return text;
}

// Each report as its stacks' functions: "[f g|h]", with "..." if it is cut off.
static struct str outline(struct arena *arena, const struct log *log) {
    SCOPED(buffer_release) struct buffer text = {0};
    VEC_EACH (report, &log->reports) {
        for (uint32_t i = 0; i < report->section_count; i++) {
            const struct stack *stack = report->sections[i].stack;
            buffer_add_char(&text, i == 0 ? '[' : '|');
            for (size_t j = 0; stack && j < stack->frames.count; j++)
                buffer_format(&text, "%s%.*s", j > 0 ? " " : "",
                              STR_ARG(stack->frames.items[j]->symbol));
        }
        buffer_add(&text, report->cut_off ? STR("...]") : STR("]"));
    }
    return arena_copy(arena, buffer_str(&text));
}

static void test_every_form_is_kept(void **state) {
    (void)state;
    SCOPED(arena_release) struct arena arena = {0};
    struct str text = forms(&arena);
    struct log log = parse(&arena, text);
    CHECK_STR(written(&arena, &log), text.ptr, "forms.log");
    CHECK(log.reports.count == 6 && log.problems.count == 0 && !log.lacks_reports, "counts");
    const struct report *race = &log.reports.items[0];
    CHECK(race->pid == 101 && race->line == 2 && race->section_count == 7, "first report");
    CHECK(race->sections[4].stack_lost && !race->sections[4].stack, "lost stack");
    CHECK(log.reports.items[2].sections[0].kind == SECTION_STACK, "no header");
    const struct section *unknown = &log.reports.items[5].sections[3];
    CHECK(unknown->kind == SECTION_OTHER && unknown->stack, "unknown section");
}

static void test_equal_stacks_are_one(void **state) {
    (void)state;
    SCOPED(arena_release) struct arena arena = {0};
    struct log log = {0};
    struct error err;
    SCOPED(parser_release) struct parser *parser = parser_create(&arena, &log);
    static const int32_t programs[] = {0, 1, 0};
    for (size_t i = 0; i < COUNT(programs); i++) {
        parser_begin(parser, (struct log_input){.program = programs[i]});
        CHECK(parser_feed(parser, STR(RACE(1) RACE(2)), &err) && parser_end(parser, &err), "input");
    }
    const struct report *reports = log.reports.items;
    CHECK(log.reports.count == 6 && log.stacks.count == 4 && log.frames.count == 6, "counts");
    CHECK(reports[0].sections[0].stack == reports[5].sections[0].stack, "same program");
    CHECK(reports[2].sections[0].stack->frames.items[0]->program == 1, "other program");
    CHECK(reports[5].input == 2 && reports[4].line == 2, "place");
}

// `before` may hold one %d, for the line's number.
static struct str dress(struct arena *arena, struct str text, const char *before, const char *after,
                        bool is_flat) {
    SCOPED(buffer_release) struct buffer out = {0};
    struct str prefix = str_from(before);
    size_t hole = str_find(prefix, STR("%d"));
    int number = 0;
    for (struct str line; str_next(&text, '\n', &line);) {
        buffer_add(&out, str_slice(prefix, 0, hole));
        if (hole != STR_NOWHERE)
            buffer_format(&out, "%d%s", number += 7, before + hole + 2);
        buffer_add(&out, is_flat ? str_trim(line) : line);
        buffer_add(&out, str_from(after));
    }
    return arena_copy(arena, buffer_str(&out));
}

static void test_logs_as_people_have_them(void **state) {
    (void)state;
    static const struct {
        const char *name, *before, *after;
    } cases[] = {
        {"GitHub", "2025-01-02T03:04:05.%dZ ", "\n"},
        {"gh run view", "test\tRun dune\t2025-01-02T03:04:05.%dZ ", "\n"},
        {"ctest", "26: ", "\n"},
        {"compose", "tests-1  | ", "\n"},
        {"docker build", "#12 3.%d ", "\n"},
        {"opam", "- ", "\n"},
        {"opam's failure", "# ", "\n"},
        {"cram", "+  ", "\n"},
        {"Jenkins", "[2025-01-02T03:04:05.%dZ] ", "\n"},
        {"syslog", "Jan  2 03:04:%d host run[77]: ", "\n"},
        {"all at once", "2025-01-02T03:04:05.%dZ \033[36mapp-1 |\033[0m 3: [node-2] ", "\r\n"},
        {"colours", "\033[1m\033[0m", "\033[1m\033[34m\n"},
        {"a spinner", "\033[2K\rDone: %d%\r", "\n"},
        {"CRLF", "", "\r\n"},
        {"CR CR LF", "", "\r\r\n"},
        {"CR", "", "\r"},
        {"trailing spaces", "", "   \n"},
        {"blank lines", "", "\n\n"},
        {"lines between", "", "\ntest 4 passed\n"},
        {"another's lines between", "26: ", "\n27:   Checking the till:\n"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        SCOPED(arena_release) struct arena arena = {0};
        struct str text = forms(&arena);
        struct log log = parse(&arena, dress(&arena, text, cases[i].before, cases[i].after, false));
        CHECK_STR(written(&arena, &log), text.ptr, cases[i].name);
        CHECK(log.problems.count == 0 && !log.lacks_reports, "%s", cases[i].name);
    }
}

// Here only the stacks can be the same as in the clean log.
static void test_logs_that_lose_their_shape(void **state) {
    (void)state;
    static const struct {
        const char *name, *before, *after;
        bool is_flat;
    } cases[] = {
        {"no indentation", "", "\n", true},
        {"numbered lines", "%d ", "\n", false},
        {"output before each line", "ok %d", "\n", false},
        {"output after each line", "", "ok\n", false},
        {"JSON lines", "{\"log\":\"", "\\n\",\"stream\":\"stderr\"}\n", false},
        {"lines like frames", "", "\n#1 test passed\n", false},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        SCOPED(arena_release) struct arena arena = {0};
        struct log log = parse(&arena, dress(&arena, STR(RACE(1) RACE(1)), cases[i].before,
                                             cases[i].after, cases[i].is_flat));
        CHECK_STR(outline(&arena, &log), "[f g|h][f g|h]", cases[i].name);
        CHECK(log.problems.count == 0, "%s", cases[i].name);
    }
}

static void test_processes_apart_by_prefix(void **state) {
    (void)state;
    SCOPED(arena_release) struct arena arena = {0};
    SCOPED(buffer_release) struct buffer mixed = {0};
    struct str a = dress(&arena, STR(RACE(1)), "03:04:05.%d 1: ", "\n", false);
    struct str b = dress(&arena, STR(OPENING(2) WRITE FRAME(0, x) "\n" READ FRAME(0, y) SUMMARY),
                         "03:04:05.%d 12: ", "\n", false);
    for (struct str line; str_next(&a, '\n', &line);) {
        buffer_format(&mixed, "%.*s\n", STR_ARG(line));
        if (str_next(&b, '\n', &line))
            buffer_format(&mixed, "%.*s\n", STR_ARG(line));
    }
    struct log log = parse(&arena, buffer_str(&mixed));
    CHECK_STR(outline(&arena, &log), "[f g|h][x|y]", "line by line");
}

static void test_damage(void **state) {
    (void)state;
    static const struct {
        const char *name, *text, *reports, *problem;
    } cases[] = {
        {"no summaries", OPENING(1) BODY RULER "\n" OPENING(1) BODY RULER, "[f g|h][f g|h]", NULL},
        {"ends in a stack", OPENING(1) WRITE FRAME(0, f), "[f...]", NULL},
        {"ends in a frame", OPENING(1) WRITE FRAME(0, f) "    #1 g a.", "[f g...]", NULL},
        {"ends after a stack", OPENING(1) BODY, "[f g|h...]", NULL},
        {"killed, and run again", OPENING(1) BODY RACE(2), "[f g|h...][f g|h]", NULL},
        {"killed in a line",
         OPENING(1) WRITE FRAME(0, f) "    #1 gWARNING: ThreadSanitizer: data "
                                      "race (pid=2)\n" BODY SUMMARY,
         "[f...][f g|h]", NULL},
        {"one inside another",
         OPENING(1) WRITE FRAME(0, x) RACE(2) FRAME(1, y) "\n" READ FRAME(0, z) "\n" SUMMARY,
         "[x y|z][f g|h]", NULL},
        {"no-break spaces", OPENING(1) WRITE "\xc2\xa0\xc2\xa0#0\xc2\xa0g\xc2\xa0z.c:1\n" SUMMARY,
         "[g]", NULL},
        {"a torn header",
         OPENING(1) "  Write of size 4 at 0x10 by thread T1ok\n:\n" FRAME(0, f) SUMMARY, "[f]",
         NULL},
        {"frames on one line", OPENING(1) WRITE "    #0 f a.c:1 (p+0x1)" FRAME(1, g) SUMMARY,
         "[f g]", NULL},
        {"frames left out", OPENING(1) WRITE FRAME(0, f) "...\n" FRAME(7, g) SUMMARY, "[f g]",
         NULL},
        {"summaries listed again", RACE(1) SUMMARY, "[f g|h]", NULL},
        {"a script's search", "grep \"WARNING: ThreadSanitizer: data race\" log\n", "", NULL},
        {"a first line alone", "ok\n" OPENING(1), "", "line 3: no stack"},
        {"no frames", OPENING(1) WRITE, "[...]", "line 2: no stack"},
        {"half a first line", "WARNING: ThreadSanitizer", "", "line 1: a report starts"},
        {"no line breaks", "WARNING: ThreadSanitizer: data race (pid=1)\\n  Write of size 4 at", "",
         "line 1: this report is escaped"},
        {"an access on the first line", "WARNING: ThreadSanitizer: data race (pid=1)" BODY SUMMARY,
         "[f g|h]", NULL},
        {"the same without a pid", "WARNING: ThreadSanitizer: data race" BODY SUMMARY, "[f g|h]",
         NULL},
        {"a frame on its header's line",
         OPENING(1) "  Write of size 4 at 0x10 by thread T1:" FRAME(0, f) FRAME(1, g) SUMMARY,
         "[f g]", NULL},
        {"a name like markup", OPENING(1) WRITE "#0 </b>&amp; a.c:1\n" SUMMARY, "[</b>&amp;]",
         NULL},
        {"names alone",
         OPENING(1) WRITE "#0 f\n#1 g\n\n" READ FRAME(0, h) "#1 A::b() const\n" SUMMARY,
         "[f g|h A::b() const]", NULL},
        {"llvm-symbolizer's numbers",
         OPENING(1) WRITE "#0.1  0x00005550 f a.c:1\n#0.2  0x00005550 g a.c:2\n"
                          "#0    0x00005550 h a.c:3\n#1    0x00005560 i a.c:4\n" SUMMARY,
         "[f g h i]", NULL},
        {"no first line", RACE(1) BODY SUMMARY, "[f g|h]", "line 12: this is part of a report"},
        {"no first line after a cut", OPENING(1) BODY BODY SUMMARY, "[f g|h...]", "line 10: this"},
        {"only a summary", SUMMARY, "", "line 1: this is part of a report"},
        {"only a trailer", "ThreadSanitizer: reported 2 warnings", "",
         "line 1: ThreadSanitizer counted 2"},
        {"Go", "WARNING: DATA RACE\n", "", "Go's race detector"},
        {"a crash", RACE(1) CRASH, "[f g|h]", "line 13: the program crashed"},
        {"a crash in a report", OPENING(1) WRITE FRAME(0, f) CRASH, "[f...]", "crashed"},
        {"a crash with log_path", "ThreadSanitizer:DEADLYSIGNAL\n", "", "crashed"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        SCOPED(arena_release) struct arena arena = {0};
        const char *name = cases[i].name;
        struct log log = parse(&arena, str_from(cases[i].text));
        struct str reports = outline(&arena, &log);
        CHECK_STR(reports, cases[i].reports, name);
        CHECK(log.problems.count == (cases[i].problem ? 1 : 0), "%s", name);
        CHECK(!cases[i].problem || str_contains(log.problems.items[0], str_from(cases[i].problem)),
              "%s: %s", name, log.problems.items[0].ptr);
        CHECK(log.lacks_reports == (cases[i].problem || str_contains(reports, STR("..."))), "%s",
              name);
        struct log again = parse(&arena, written(&arena, &log));
        CHECK_STR(outline(&arena, &again), cases[i].reports, name);
    }
}

static struct str replaced(struct arena *arena, struct str text, const char *const *pairs) {
    SCOPED(buffer_release) struct buffer out = {0};
    for (size_t at = 0; at < text.len; at++) {
        const char *const *pair = pairs;
        while (*pair && **pair != text.ptr[at])
            pair += 2;
        buffer_add(&out, *pair ? str_from(pair[1]) : str_slice(text, at, at + 1));
    }
    return arena_copy(arena, buffer_str(&out));
}

static void test_escaped_and_joined_text(void **state) {
    (void)state;
    static const struct {
        const char *name, *before, *after, *pairs[12];
    } cases[] = {
        {"XML", "<system-out>", "</system-out>", {"<", "&lt;", ">", "&gt;", "&", "&amp;"}},
        {"CDATA", "<system-out><![CDATA[", "]]></system-out>", {NULL}},
        {"an attribute",
         "<failure message=\"",
         "\"></failure>",
         {"<", "&#60;", ">", "&#x3E;", "&", "&amp;", "\n", "&#10;"}},
        {"escaped twice", "", "", {"<", "&amp;lt;", ">", "&amp;gt;", "&", "&amp;amp;"}},
        {"HTML",
         "<p><span class=\"a\">",
         "</span></p>",
         {"<", "&lt;", ">", "&gt;", "&", "&amp;", " ", "&nbsp;", "\n", "</span><br/><span>"}},
        {"a JSON string", "{\"name\": \"a\", \"stderr\": \"", "\"}", {"\n", "\\r\\n", "/", "\\/"}},
        {"JSON lines",
         "{\"log\":\"",
         "\"}",
         {"<", "\\u003c", "&", "\\u0026", "\n", "\\n\",\"stream\":\"stderr\"}\n{\"log\":\""}},
        {"JSON in JSON", "\"{\\\"a\\\":\\\"", "\\\"}\"", {"\n", "\\\\n"}},
        {"XML in JSON", "[\"", "\"]", {"<", "&lt;", "\n", "\\u001b[0m\\n"}},
        {"no line breaks", "", "", {"\n", ""}},
        {"spaces for line breaks", "", "", {"\n", " "}},
    };
    struct str text =
        STR(OPENING(1) WRITE "    #0 A<b>::operator<<(int const&) src/a.c:1 (p+0x1)\n" FRAME(
            1, g) "\n" READ "    #0 h <null> (p+0x1)\n\n" SUMMARY RULER "\n" RACE(2));
    for (size_t i = 0; i < COUNT(cases); i++) {
        SCOPED(arena_release) struct arena arena = {0};
        struct log log =
            parse(&arena, arena_format(&arena, "%s%s%s", cases[i].before,
                                       replaced(&arena, text, cases[i].pairs).ptr, cases[i].after));
        CHECK_STR(written(&arena, &log), text.ptr, cases[i].name);
        CHECK(log.problems.count == 0 && !log.lacks_reports, "%s", cases[i].name);
    }
}

static void test_wrapped_frames(void **state) {
    (void)state;
    struct str frame = STR("camlA.f_1 lib/cache.ml:91 (p+0x1)");
    for (size_t at = 1; at < frame.len; at++) {
        SCOPED(arena_release) struct arena arena = {0};
        struct log log =
            parse(&arena, arena_format(&arena, OPENING(1) WRITE "    #0 %.*s\n%s\n" SUMMARY,
                                       (int)at, frame.ptr, frame.ptr + at));
        struct str text = written(&arena, &log);
        CHECK(str_contains(text, frame), "at %zu: %s", at, text.ptr);
    }
}

// Wherever a log is cut, what is left of a report shows.
static void test_no_cut_hides_a_report(void **state) {
    (void)state;
    struct str text = STR(RACE(1));
    size_t first = str_find(text, STR(": data race"));
    size_t last = str_find(text, STR("SUMMARY"));
    for (size_t at = first; at <= last; at++) {
        SCOPED(arena_release) struct arena arena = {0};
        struct log head = parse(&arena, str_slice(text, 0, at));
        struct log tail = parse(&arena, str_slice(text, at, text.len));
        CHECK(head.lacks_reports && head.reports.count + head.problems.count > 0, "up to %zu", at);
        CHECK(tail.problems.count == 1, "from %zu", at);
    }
}

static void test_fatal_errors(void **state) {
    (void)state;
    static const struct {
        const char *line, *cure;
    } cases[] = {
        {"FATAL: ThreadSanitizer: unexpected memory mapping 0x5a-0x5b", "vm.mmap_rnd_bits=28"},
        {"FATAL: ThreadSanitizer: memory layout is incompatible, even though ASLR is disabled.",
         "setarch"},
        {"FATAL: ThreadSanitizer can not mmap the shadow memory", "ulimit -v"},
        {"FATAL: ThreadSanitizer: unsupported VMA range", "48-bit"},
        {"==7==ERROR: ThreadSanitizer failed to allocate 0x1000 bytes", "ulimit -v"},
        {"ThreadSanitizer: CHECK failed: a.cpp:1 \"((personality(x))) != ((-1))\"", "container"},
        {"ThreadSanitizer: CHECK failed: a.cpp:1 \"((n)) < ((9))\" (0x9, 0x9) (tid=7)", "gave up"},
        {"ThreadSanitizer: starting new threads after multi-threaded fork is not supported.",
         "die_after_fork"},
        {"ThreadSanitizer: main thread finished with ignores enabled", "gave up"},
        {"ThreadSanitizer: can't find longjmp buf", "gave up"},
        {"ThreadSanitizer: nested bug in the same thread, aborting.", "gave up"},
        {"ThreadSanitizer: ERROR: expected '=' in TSAN_OPTIONS", "NAME=VALUE"},
        {"ThreadSanitizer: failed to read suppressions file 'x'", "absolute path"},
        {"ThreadSanitizer: failed to parse suppressions", "KIND:PATTERN"},
        {"ThreadSanitizer: incorrect value for history_size (must be [0..7])", "7 or less"},
        {"ERROR: Can't open file: /x/log.7 (reason: 13)", "log_path"},
        {"==7==ThreadSanitizer: library 'a.so' that was matched against called_from_lib "
         "suppression 'a.so' is unloaded",
         "stays loaded"},
        {"==7==ThreadSanitizer: hard rss limit exhausted (9Mb vs 10Mb)", "hard_rss_limit_mb"},
        {"x ThreadSanitizer: ClockAlloc overflow (4096*1024). Dying.", "gave up"},
        {"ThreadSanitizer: failed to set thread key", "gave up"},
        {"2025-01-02T03:04:05Z 26: ThreadSanitizer: words of a later version", "gave up"},
        {"ok==7==ThreadSanitizer: unheard-of", "gave up"},
        {"==7==ERROR: Failed to mmap", "gave up"},
        {"26: ==t==7==ERROR: ThreadSanitizer: BUS on unknown address (pc 0x1)", "crashed"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        SCOPED(arena_release) struct arena arena = {0};
        struct log log = parse(&arena, str_from(cases[i].line));
        CHECK(log.problems.count == 1 && log.has_tsan_text && log.reports.count == 0 &&
                  str_contains(log.problems.items[0], str_from(cases[i].cure)),
              "%s", cases[i].line);
    }
}

static void test_harmless_lines(void **state) {
    (void)state;
    static const struct {
        const char *text;
        bool is_tsan;
    } cases[] = {
        {"", false},
        {"! grep 'FATAL: ThreadSanitizer' log", false},
        {"==7==ThreadSanitizer: failed to intercept 'xdr_int'", false},
        {"ThreadSanitizer: enabled\n-- ThreadSanitizer: on for all targets", false},
        {"HEAD is now at 1a2b3c4 ThreadSanitizer: fix a race in the till", false},
        {"ThreadSanitizer: forked new process with pid 8, parent had 2 threads", false},
        {"==7==ThreadSanitizer: starting new threads after multi-threaded fork is not supported "
         "(pid 7). Continuing because of die_after_fork=0, but you are on your own",
         false},
        {"Run the tests under ThreadSanitizer\n" RULER "\n" FRAME(0, f), false},
        {"WARNING: ThreadSanitizer: memory layout is incompatible, possibly due to high-entropy "
         "ASLR.",
         true},
        {"ThreadSanitizer: Matched 1 suppressions (pid=7):\n1 race:f", true},
        {"***** Running under ThreadSanitizer v3 (pid 7) *****", true},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        SCOPED(arena_release) struct arena arena = {0};
        struct log log = parse(&arena, str_from(cases[i].text));
        CHECK(log.problems.count + log.reports.count == 0 && !log.lacks_reports &&
                  log.has_tsan_text == cases[i].is_tsan,
              "%s", cases[i].text);
    }
}

static void test_trailers(void **state) {
    (void)state;
    SCOPED(arena_release) struct arena arena = {0};
    struct log forked = parse(&arena, STR(RACE(1) "ThreadSanitizer: reported 1 warnings\n"
                                                  "ThreadSanitizer: reported 1 warnings\n"));
    CHECK(forked.warnings.count + forked.problems.count == 0 && !forked.lacks_reports, "fork");
    struct log lacking = parse(&arena, STR(RACE(1) "ThreadSanitizer: reported 2 warnings\n"));
    CHECK(lacking.warnings.count == 1 && lacking.lacks_reports, "one of two");
}

static struct str repeated(struct arena *arena, const char *start, const char *part, size_t count,
                           const char *end) {
    SCOPED(buffer_release) struct buffer text = {0};
    struct str numbered = str_from(part);
    buffer_add(&text, str_from(start));
    for (size_t i = 0; i < count; i++) {
        if (str_starts(numbered, STR(" ")))
            buffer_format(&text, "#%zu", i);
        buffer_add(&text, numbered);
    }
    buffer_add(&text, str_from(end));
    return arena_copy(arena, buffer_str(&text));
}

static void test_limits(void **state) {
    (void)state;
    static const struct {
        const char *start, *part;
        size_t count;
        const char *end, *limit;
    } cases[] = {
        {OPENING(1) WRITE, " f a.c:1\n", STACK_MAX_FRAMES, SUMMARY, NULL},
        {OPENING(1), "and:\n#0 f a.c:1\n", REPORT_MAX_SECTIONS, SUMMARY, NULL},
        {OPENING(1), "and:\n#0 f a.c:1\n", REPORT_MAX_SECTIONS + 1, SUMMARY, NULL},
        {OPENING(1) WRITE "#0 ", "ffffffff", LINE_MAX_BYTES / 7, " a.c:1\n", NULL},
        {"", "WARNING: ThreadSanitizer: x\n#0 f a.c:1\n", RUN_MAX_REPORTS + 1, "",
         "200000 reports"},
        // Other output has no limit, and hides no report.
        {"", "........", LINE_MAX_BYTES / 3, RACE(1), NULL},
        {"", "1% of the work is done\r", LINE_MAX_BYTES / 16, RACE(1), NULL},
        {OPENING(1) BODY, "\n  Checking the till\n", 2 * REPORT_MAX_SECTIONS, "", NULL},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        SCOPED(arena_release) struct arena arena = {0};
        struct log log = {0};
        struct error err = {0};
        struct str text =
            repeated(&arena, cases[i].start, cases[i].part, cases[i].count, cases[i].end);
        if (log_parse(&arena, text, &log, &err))
            CHECK(!cases[i].limit && log.reports.count == 1, "case %zu", i);
        else
            CHECK(cases[i].limit && err.kind == ERR_TOO_LARGE &&
                      str_contains(str_from(err.text), str_from(cases[i].limit)),
                  "case %zu: %s", i, err.text);
    }
}

static void test_deep_stacks(void **state) {
    (void)state;
    SCOPED(arena_release) struct arena arena = {0};
    SCOPED(buffer_release) struct buffer text = {0};
    // The one call between two recursions may be the project's.
    buffer_add(&text, STR(OPENING(1) WRITE));
    for (int i = 0; i < 6000; i++)
        buffer_format(&text, "#%d %s a.c:1\n", i, i < 3000 ? "map" : i == 3000 ? "own" : "iter");
    buffer_add(&text, STR("#6000 main a.c:1\n" READ FRAME(0, h) SUMMARY));
    struct log log = parse(&arena, buffer_str(&text));
    CHECK_STR(outline(&arena, &log), "[map own iter main|h]", "recursion");
    CHECK(log.warnings.count == 1 && !log.lacks_reports, "said, and whole");

    buffer_resize(&text, STR(OPENING(1) WRITE).len);
    for (int i = 0; i < 3000; i++)
        buffer_format(&text, "#%d f%d a.c:1\n", i, i);
    log = parse(&arena, buffer_str(&text));
    struct str ends = outline(&arena, &log);
    CHECK(str_starts(ends, STR("[f0 f1 ")) && str_contains(ends, STR(" f255 f2744 ")) &&
              str_ends(ends, STR(" f2999...]")),
          "%s", ends.ptr);
}

static void test_long_names(void **state) {
    (void)state;
    SCOPED(arena_release) struct arena arena = {0};
    const char *type = repeated(&arena, "", "pair<void (*)(int), int>, ", 2000, "int").ptr;
    struct log log = parse(
        &arena, arena_format(&arena,
                             OPENING(1) WRITE
                             "#0 list<%s> a::S::operator<< <%s>(%s) const a.c:1 (p+0x1)\n" SUMMARY,
                             type, type, type));
    CHECK_STR(outline(&arena, &log), "[list<...> a::S::operator<< <...>(...) const]", "templates");

    log = parse(&arena, repeated(&arena, "{\"a\":\"", "passed\\n", LINE_MAX_BYTES / 7,
                                 "WARNING: ThreadSanitizer: data race (pid=1)\\n\"}"));
    CHECK(log.problems.count == 1 && str_contains(log.problems.items[0], STR("4 MiB")), "JSON");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_form_is_kept),
        cmocka_unit_test(test_equal_stacks_are_one),
        cmocka_unit_test(test_logs_as_people_have_them),
        cmocka_unit_test(test_logs_that_lose_their_shape),
        cmocka_unit_test(test_processes_apart_by_prefix),
        cmocka_unit_test(test_damage),
        cmocka_unit_test(test_escaped_and_joined_text),
        cmocka_unit_test(test_wrapped_frames),
        cmocka_unit_test(test_no_cut_hides_a_report),
        cmocka_unit_test(test_fatal_errors),
        cmocka_unit_test(test_harmless_lines),
        cmocka_unit_test(test_trailers),
        cmocka_unit_test(test_limits),
        cmocka_unit_test(test_deep_stacks),
        cmocka_unit_test(test_long_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
