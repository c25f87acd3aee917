// A race that fails the run is a failure of each case that showed it. Any other race is a test case
// itself, and so is the run.
#include "common/map.h"
#include "common/test_label.h"
#include "server/export/wording.h"

enum { FAILURES_WITH_STACKS_MAX = 500, CASE_TEXT_MAX_BYTES = 64 << 10 };

// `text` is valid UTF-8. XML cannot hold most control characters, even as references.
static void add_escaped(struct buffer *out, struct str text) {
    while (text.len > 0) {
        char c = text.ptr[0];
        if (str_eat(&text, STR("\uFFFE")) || str_eat(&text, STR("\uFFFF"))) {
            buffer_add(out, STR("\uFFFD"));
            continue;
        }
        if (c == '<' || c == '>' || c == '&' || c == '"')
            buffer_add(out, str_from(c == '<'   ? "&lt;"
                                     : c == '>' ? "&gt;"
                                     : c == '&' ? "&amp;"
                                                : "&quot;"));
        else if ((unsigned char)c < ' ' && c != '\n' && c != '\t')
            buffer_add(out, STR("\uFFFD"));
        else
            buffer_add_char(out, c);
        text = str_slice(text, 1, text.len);
    }
}

static void add_attribute(struct buffer *out, const char *name, struct str value) {
    buffer_format(out, " %s=\"", name);
    add_escaped(out, value);
    buffer_add_char(out, '"');
}

struct junit_case {
    struct str name, group;
    const char *outcome; // "failure", "error" or "skipped"; NULL if it passed.
    struct str type, message, text;
};

static void add_case(struct buffer *out, struct junit_case test) {
    buffer_add(out, STR("    <testcase"));
    add_attribute(out, "name", test.name);
    add_attribute(out, "classname", test.group);
    buffer_add(out, STR(" time=\"0\""));
    if (!test.outcome) {
        buffer_add(out, STR("/>\n"));
        return;
    }
    buffer_format(out, ">\n      <%s", test.outcome);
    if (test.type.len > 0)
        add_attribute(out, "type", test.type);
    add_attribute(out, "message", test.message);
    buffer_add_char(out, '>');
    add_escaped(out, test.text);
    buffer_format(out, "</%s>\n    </testcase>\n", test.outcome);
}

static struct str failure_text(struct arena *arena, const json_t *race, struct str tests) {
    return str_trim(
        arena_format(arena, "%.*s\n%.*s\n\n%.*s\n%.*s%s%.*s", STR_ARG(race_headline(arena, race)),
                     STR_ARG(json_get_str(race, "why")), STR_ARG(race_stacks_text(arena, race)),
                     STR_ARG(tests), tests.len > 0 ? "\n" : "", STR_ARG(shared_url(race))));
}

// The cases of the project's own tests that have failed. A viewer shows one entry for a name, so
// all races of a case are one failure.
struct failed_cases {
    struct arena arena;
    struct map all; // Of struct failed_case, by program and name.
};

struct failed_case {
    struct junit_case test;
    struct buffer text;
    size_t race_count;
};

static void add_failure(struct failed_cases *cases, const json_t *race, const json_t *test) {
    SCOPED(arena_release) struct arena scratch = {0};
    struct str program = json_get_str(test, "program"), name = json_get_str(test, "case");
    struct str title = arena_format(&scratch, "%.*s (%.*s)", STR_ARG(race_headline(&scratch, race)),
                                    STR_ARG(json_get_str(race, "id")));
    struct map_entry *entry =
        map_entry(&cases->arena, &cases->all,
                  arena_format(&scratch, "%.*s\n%.*s", STR_ARG(program), STR_ARG(name)));
    if (!entry->value) {
        struct failed_case *added = entry->value = ARENA_NEW(&cases->arena, struct failed_case, 1);
        added->test = (struct junit_case){
            .name = arena_copy(&cases->arena, name),
            .group = arena_copy(&cases->arena, program.len > 0 ? program : STR("racebook.test")),
            .outcome = "failure",
            .type = arena_copy(&cases->arena, json_get_str(test, "status")),
            .message = arena_copy(&cases->arena, title)};
    }
    struct failed_case *failed = entry->value;
    struct str about =
        arena_format(&scratch, "Race %.*s in %s\n  %.*s", STR_ARG(json_get_str(race, "id")),
                     test_label(&scratch, test).ptr, STR_ARG(json_get_str(test, "command")));
    buffer_add(&failed->text, failed->race_count++ > 0 ? STR("\n\n") : STR(""));
    buffer_add(&failed->text, failed->text.len < CASE_TEXT_MAX_BYTES
                                  ? failure_text(&scratch, race, str_trim(about))
                                  : title);
}

// False if the race still needs a test case of its own. A frame is no name that a framework
// reports.
static bool fail_cases(struct failed_cases *cases, const json_t *race) {
    size_t i, named = 0, unnamed = 0;
    const json_t *test;
    json_array_foreach (json_object_get(race, "tests"), i, test) {
        if (!race_fails(test))
            continue;
        bool is_named = json_get_str(test, "case").len > 0 && !field_is(test, "told_by", "frame");
        if (is_named)
            add_failure(cases, race, test);
        named += is_named;
        unnamed += !is_named;
    }
    return named > 0 && unnamed == 0;
}

// Releases them.
static void add_failed_cases(struct buffer *out, struct failed_cases *cases) {
    MAP_EACH (entry, &cases->all) {
        struct failed_case *failed = entry->value;
        if (failed->race_count > 1)
            failed->test.message = arena_format(&cases->arena, "%s, and %zu more",
                                                failed->test.message.ptr, failed->race_count - 1);
        failed->test.text = buffer_str(&failed->text);
        add_case(out, failed->test);
        buffer_release(&failed->text);
    }
    arena_release(&cases->arena);
}

static struct junit_case case_of(struct arena *arena, const json_t *race) {
    struct junit_case test = {
        .name = arena_format(arena, "%.*s (%.*s)", STR_ARG(json_get_str(race, "title")),
                             STR_ARG(json_get_str(race, "id"))),
        .group = arena_format(arena, "racebook.%.*s", STR_ARG(race_rule_id(arena, race))),
        .message = json_get_str(race, "why"),
    };
    const json_t *first = json_array_get(json_object_get(race, "tests"), 0);
    if (race_fails(race) && field_is(first, "told_by", "frame") &&
        json_get_str(first, "case").len > 0)
        test.name =
            arena_format(arena, "%.*s: %s", STR_ARG(json_get_str(first, "case")), test.name.ptr);
    if (race_fails(race)) {
        test.outcome = "failure";
        test.type = json_get_str(race, "status");
        test.text = failure_text(arena, race, race_tests_text(arena, race));
    } else if (field_is(race, "status", "ignored")) {
        test.outcome = "skipped";
    }
    return test;
}

void export_junit(struct buffer *out, const struct export_run *run) {
    SCOPED(buffer_release) struct buffer cases = {0};
    SCOPED(arena_release) struct arena arena = {0};
    bool is_inconclusive = export_is_inconclusive(run);
    struct str problem = export_problem_text(&arena, run);
    add_case(&cases, (struct junit_case){STR("the tests ran under ThreadSanitizer"),
                                         STR("racebook.run"), is_inconclusive ? "error" : NULL,
                                         STR("inconclusive"), problem, problem});
    size_t count = export_race_count(run), failures = 0, skipped = 0, total = 1;
    struct failed_cases failed = {0};
    for (size_t i = 0; i < count; i++) {
        bool with_report = i < export_failing_count(run) && i < FAILURES_WITH_STACKS_MAX;
        SCOPED(json_release) json_t *race = run->race(run->state, i, with_report);
        if (race_fails(race) && fail_cases(&failed, race))
            continue;
        total++;
        failures += race_fails(race);
        skipped += field_is(race, "status", "ignored");
        add_case(&cases, case_of(&arena, race));
        arena_release(&arena);
    }
    total += failed.all.entries.count;
    failures += failed.all.entries.count;
    add_failed_cases(&cases, &failed);
    struct str suite = json_get_str(run->head, "suite");
    struct str totals = arena_format(&arena, " tests=\"%zu\" failures=\"%zu\" errors=\"%d\"", total,
                                     failures, is_inconclusive);
    buffer_format(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites%s>\n  <testsuite",
                  totals.ptr);
    add_attribute(out, "name", str_trim(arena_format(&arena, "racebook %.*s", STR_ARG(suite))));
    buffer_format(out, "%s skipped=\"%zu\" time=\"0\">\n", totals.ptr, skipped);
    buffer_add(out, buffer_str(&cases));
    buffer_add(out, STR("  </testsuite>\n</testsuites>\n"));
}
