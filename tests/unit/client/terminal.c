#include "client/terminal/terminal.h"

#include "client/terminal/json_output.h"
#include "common/json.h"
#include "tests/unit/check.h"

#include <stdlib.h>

#define BAD "\xef\xbf\xbd"

struct sink {
    FILE *stream;
    char *text;
    size_t len;
};

static struct str sink_text(struct sink *sink) {
    fflush(sink->stream);
    return (struct str){sink->text, sink->len};
}

static void sink_release(struct sink *sink) {
    fclose(sink->stream);
    free(sink->text);
}

static void test_outside_text_stays_text(void **state) {
    (void)state;
    static const struct {
        const char *name, *first, *second, *want;
    } cases[] = {
        {"plain", "caf\xc3\xa9 ", "std::vector a##b", "caf\xc3\xa9 std::vector a##b\n"},
        {"escape", "\033[2J", "\a\r", BAD "[2J" BAD BAD "\n"},
        {"control of the second range", "\xc2\x9b", "\x9b", BAD BAD "\n"},
        {"line separator", "a\xe2\x80\xa8", "", "a" BAD "\n"},
        {"line break", "a\n", "::error::x", "a ::error::x\n"},
        {"command", "::error::x", "", ": :error::x\n"},
        {"command after blanks", " \t\xc2\xa0:", ":add-mask::x", "  \xc2\xa0: :add-mask::x\n"},
        {"three colons", ":::x", "", ": : :x\n"},
        {"old command", "a #", "#[error]x", "a ## [error]x\n"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        SCOPED(sink_release) struct sink sink = {0};
        sink.stream = open_memstream(&sink.text, &sink.len);
        struct terminal terminal = terminal_open(sink.stream);
        terminal_print(&terminal, STYLE_BAD, "%s", cases[i].first);
        terminal_print(&terminal, STYLE_PLAIN, "%s\n", cases[i].second);
        CHECK_STR(sink_text(&sink), cases[i].want, cases[i].name);
    }
}

static void test_each_line_of_a_note_is_guarded(void **state) {
    (void)state;
    SCOPED(sink_release) struct sink sink = {0};
    sink.stream = open_memstream(&sink.text, &sink.len);
    struct terminal terminal = terminal_open(sink.stream);
    terminal_note(&terminal, STYLE_BAD, "error", STR("one\n::two"));
    CHECK_STR(sink_text(&sink), "error: one\n       : :two\n", "note");
}

static void test_json_keeps_its_meaning_wherever_it_is_cut(void **state) {
    (void)state;
    const struct str document = STR("{\"a\":[\"##[x\",\n\"\xc2\x9b\xc2\xa3\x7f\"]}\n");
    for (size_t cut = 0; cut <= document.len; cut++) {
        SCOPED(sink_release) struct sink sink = {0};
        sink.stream = open_memstream(&sink.text, &sink.len);
        struct json_output output = {.stream = sink.stream};
        json_output_add(&output, str_slice(document, 0, cut));
        json_output_add(&output, str_slice(document, cut, document.len));
        CHECK_STR(sink_text(&sink), "{\"a\":[\"##\\u005bx\",\"\\u009b\xc2\xa3\\u007f\"]}", "JSON");
        struct error err;
        SCOPED(json_release) json_t *given = json_parse(document, &err);
        SCOPED(json_release) json_t *printed = json_parse(sink_text(&sink), &err);
        CHECK(json_equal(given, printed), "cut at %zu", cut);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_outside_text_stays_text),
        cmocka_unit_test(test_each_line_of_a_note_is_guarded),
        cmocka_unit_test(test_json_keeps_its_meaning_wherever_it_is_cut),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
