// One test case for each race, and one for the run itself.
#include "server/export/wording.h"

enum { FAILURES_WITH_STACKS_MAX = 500 };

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

struct test_case {
    struct str name, group;
    const char *outcome; // "failure", "error" or "skipped"; NULL if it passed.
    struct str type, message, text;
};

static void add_case(struct buffer *out, struct test_case test) {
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

static struct test_case case_of(struct arena *arena, const json_t *race) {
    struct test_case test = {
        .name = arena_format(arena, "%.*s (%.*s)", STR_ARG(json_get_str(race, "title")),
                             STR_ARG(json_get_str(race, "id"))),
        .group = arena_format(arena, "racebook.%.*s", STR_ARG(race_rule_id(arena, race))),
        .message = json_get_str(race, "why"),
    };
    if (race_fails(race)) {
        test.outcome = "failure";
        test.type = json_get_str(race, "status");
        test.text = str_trim(
            arena_format(arena, "%.*s\n%.*s\n\n%.*s\n%.*s", STR_ARG(race_headline(arena, race)),
                         STR_ARG(test.message), STR_ARG(race_stacks_text(arena, race)),
                         STR_ARG(shared_url(race))));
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
    add_case(&cases, (struct test_case){STR("the tests ran under ThreadSanitizer"),
                                        STR("racebook.run"), is_inconclusive ? "error" : NULL,
                                        STR("inconclusive"), problem, problem});
    size_t count = export_race_count(run), failures = 0, skipped = 0;
    for (size_t i = 0; i < count; i++) {
        bool with_report = i < export_failing_count(run) && i < FAILURES_WITH_STACKS_MAX;
        SCOPED(json_release) json_t *race = run->race(run->state, i, with_report);
        failures += race_fails(race);
        skipped += field_is(race, "status", "ignored");
        add_case(&cases, case_of(&arena, race));
        arena_release(&arena);
    }
    struct str suite = json_get_str(run->head, "suite");
    struct str totals = arena_format(&arena, " tests=\"%zu\" failures=\"%zu\" errors=\"%d\"",
                                     count + 1, failures, is_inconclusive);
    buffer_format(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites%s>\n  <testsuite",
                  totals.ptr);
    add_attribute(out, "name", str_trim(arena_format(&arena, "racebook %.*s", STR_ARG(suite))));
    buffer_format(out, "%s skipped=\"%zu\" time=\"0\">\n", totals.ptr, skipped);
    buffer_add(out, buffer_str(&cases));
    buffer_add(out, STR("  </testsuite>\n</testsuites>\n"));
}
