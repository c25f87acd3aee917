#include "common/text.h"
#include "server/export/wording.h"

#include <string.h>

// A job summary may have 1 MiB.
enum {
    DETAILED_MAX = 20,
    LISTED_MAX = 100,
    WARNINGS_MAX = 20,
    PROSE_MAX_BYTES = 1000,
    BLOCK_MAX_BYTES = 8000,
};

static bool is_control(char c) {
    return (unsigned char)c < ' ' || c == 0x7f;
}

// On one line, with nothing that a renderer would take for markup, a link or a mention.
static void add_prose(struct buffer *out, struct str text) {
    text = text_cut(str_trim(text), PROSE_MAX_BYTES);
    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i];
        struct str before = str_slice(text, 0, i), after = str_slice(text, i + 1, text.len);
        if (is_control(c)) {
            buffer_add_char(out, ' ');
            continue;
        }
        if (strchr("\\`*_[]<>&|~#$@", c) || (i == 0 && strchr("-+=/", c)) ||
            (c == ':' && str_starts(after, STR("/"))) || (c == '.' && str_ends(before, STR("www"))))
            buffer_add_char(out, '\\');
        buffer_add_char(out, c);
        // Mentions and mail addresses are found after the backslashes are gone.
        if (c == '@')
            buffer_add(out, STR("&#8203;"));
    }
}

static void add_fence(struct buffer *out, struct str text, size_t least) {
    size_t run = 0;
    for (size_t i = 0; i < text.len; i++) {
        run = text.ptr[i] == '`' ? run + 1 : 0;
        least = run >= least ? run + 1 : least;
    }
    while (least-- > 0)
        buffer_add_char(out, '`');
}

static void add_block(struct buffer *out, struct str text) {
    text = str_trim(text_cut(text, BLOCK_MAX_BYTES));
    if (text.len == 0)
        return;
    add_fence(out, text, 3);
    buffer_add(out, STR("text\n"));
    for (size_t i = 0; i < text.len; i++)
        buffer_add_char(out, is_control(text.ptr[i]) && text.ptr[i] != '\n' ? ' ' : text.ptr[i]);
    buffer_add_char(out, '\n');
    add_fence(out, text, 3);
    buffer_add(out, STR("\n\n"));
}

// The document's id, which leads to its page if others can reach that.
static void add_id(struct buffer *out, const char *noun, const json_t *document) {
    struct str url = shared_url(document);
    buffer_format(out, "%s%s ", url.len > 0 ? "[" : "", noun);
    add_prose(out, json_get_str(document, "id"));
    if (url.len == 0)
        return;
    buffer_add(out, STR("]("));
    for (size_t i = 0; i < url.len; i++) {
        if (is_control(url.ptr[i]) || strchr(" ()<>\\\"`", url.ptr[i]))
            buffer_format(out, "%%%02X", (unsigned char)url.ptr[i]);
        else
            buffer_add_char(out, url.ptr[i]);
    }
    buffer_add_char(out, ')');
}

static void add_item(struct buffer *out, struct str text) {
    buffer_add(out, STR("- "));
    add_prose(out, text);
    buffer_add_char(out, '\n');
}

static void add_head(struct buffer *out, const struct export_run *run) {
    SCOPED(arena_release) struct arena arena = {0};
    const char *mark = export_is_inconclusive(run)              ? "⚠️"
                       : field_is(run->head, "verdict", "pass") ? "✅"
                                                                : "❌";
    buffer_format(out, "## %s racebook · %s\n\n", mark, export_headline(&arena, run).ptr);
    add_id(out, "Run", run->head);
    static const char *const labels[] = {"suite", "branch", "commit"};
    for (size_t i = 0; i < COUNT(labels); i++) {
        struct str value = json_get_str(run->head, labels[i]);
        if (value.len == 0)
            continue;
        buffer_format(out, " · %s ", labels[i]);
        add_prose(out, value);
    }
    buffer_add(out, STR("\n\n"));
    if (!export_is_inconclusive(run))
        return;
    str_vec problems = export_problems(&arena, run);
    VEC_EACH (problem, &problems)
        add_item(out, *problem);
    buffer_add_char(out, '\n');
}

static void add_detailed(struct buffer *out, const json_t *race) {
    SCOPED(arena_release) struct arena arena = {0};
    buffer_add(out, STR("### "));
    add_prose(out, race_headline(&arena, race));
    buffer_add(out, STR("\n\n"));
    add_id(out, "Race", race);
    buffer_add(out, STR(" · "));
    add_prose(out, json_get_str(race, "why"));
    buffer_add(out, STR("\n\n"));
    add_block(out, race_stacks_text(&arena, race));
    add_block(out, race_tests_text(&arena, race));
}

static void add_listed(struct buffer *out, const struct export_run *run, size_t first) {
    size_t count = export_race_count(run);
    if (first == count)
        return;
    bool any_fails = first < export_failing_count(run);
    buffer_format(out, "<details%s><summary>%zu %s%s</summary>\n\n", any_fails ? " open" : "",
                  count - first, first > 0 ? "more " : "", count - first == 1 ? "race" : "races");
    for (size_t i = first; i < count && i < first + LISTED_MAX; i++) {
        SCOPED(arena_release) struct arena arena = {0};
        SCOPED(json_release) json_t *race = run->race(run->state, i, false);
        buffer_add(out, STR("- "));
        add_prose(out, race_headline(&arena, race));
        buffer_add(out, STR(" · "));
        add_id(out, "race", race);
        buffer_add_char(out, '\n');
    }
    if (count > first + LISTED_MAX)
        buffer_format(out, "- and %zu more\n", count - first - LISTED_MAX);
    buffer_add(out, STR("\n</details>\n\n"));
}

void export_markdown(struct buffer *out, const struct export_run *run) {
    add_head(out, run);
    size_t detailed = 0;
    for (; detailed < export_failing_count(run) && detailed < DETAILED_MAX; detailed++) {
        SCOPED(json_release) json_t *race = run->race(run->state, detailed, true);
        add_detailed(out, race);
    }
    add_listed(out, run, detailed);
    const json_t *warnings = json_object_get(run->head, "warnings");
    size_t count = json_array_size(warnings);
    if (count > 0)
        buffer_add(out, STR("### Warnings\n\n"));
    for (size_t i = 0; i < count && i < WARNINGS_MAX; i++)
        add_item(out, json_str(json_array_get(warnings, i)));
    if (count > WARNINGS_MAX)
        buffer_format(out, "- and %zu more\n", count - WARNINGS_MAX);
}
