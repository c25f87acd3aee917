#include "server/export/wording.h"

#include "common/test_label.h"
#include "common/text.h"
#include "common/url.h"

#include <ctype.h>
#include <inttypes.h>

enum {
    NAME_MAX_BYTES = 300, // A C++ name can run to pages.
    PROBLEMS_MAX = 10,
    RULE_ID_MAX_BYTES = 80,
    STACK_TEXT_MAX_FRAMES = 12,
    TESTS_MAX = 5,
};

bool field_is(const json_t *document, const char *key, const char *text) {
    return str_equal(json_get_str(document, key), str_from(text));
}

static struct str name_field(const json_t *document, const char *key) {
    return text_cut(json_get_str(document, key), NAME_MAX_BYTES);
}

struct str shared_url(const json_t *document) {
    struct str text = json_get_str(document, "url");
    struct url url;
    return url_read(text, &url) && !url.is_loopback ? text : STR("");
}

size_t export_race_count(const struct export_run *run) {
    return (size_t)json_get_int(run->head, "race_count");
}

size_t export_failing_count(const struct export_run *run) {
    const json_t *counts = json_object_get(run->head, "counts");
    size_t failing = (size_t)(json_get_int(counts, "new") + json_get_int(counts, "regressed"));
    return failing < export_race_count(run) ? failing : export_race_count(run);
}

bool export_is_inconclusive(const struct export_run *run) {
    return !field_is(run->head, "verdict", "pass") && !field_is(run->head, "verdict", "fail");
}

struct str export_headline(struct arena *arena, const struct export_run *run) {
    static const char *const statuses[] = {"new", "regressed", "known", "ignored"};
    SCOPED(buffer_release) struct buffer counted = {0};
    int64_t total = 0;
    for (size_t i = 0; i < COUNT(statuses); i++) {
        int64_t count = json_get_int(json_object_get(run->head, "counts"), statuses[i]);
        if (count > 0)
            buffer_format(&counted, "%s%" PRId64 " %s", total > 0 ? ", " : "", count, statuses[i]);
        total += count;
    }
    if (export_is_inconclusive(run))
        return total == 0
                   ? STR("Inconclusive: this run proves nothing.")
                   : arena_format(arena,
                                  "Inconclusive: this run cannot pass. Races that it showed: %s.",
                                  counted.ptr);
    if (total == 0)
        return STR("Passed: no races.");
    return arena_format(arena, "%s: %s %s.",
                        field_is(run->head, "verdict", "pass") ? "Passed" : "Failed", counted.ptr,
                        total == 1 ? "race" : "races");
}

str_vec export_problems(struct arena *arena, const struct export_run *run) {
    str_vec problems = {0};
    int64_t exit_status = json_get_int(run->head, "exit_status");
    if (exit_status != 0)
        VEC_PUSH(arena, &problems,
                 arena_format(arena, "The command failed with status %" PRId64 ".", exit_status));
    const json_t *listed = json_object_get(run->head, "problems");
    for (size_t i = 0; i < json_array_size(listed) && i < PROBLEMS_MAX; i++)
        VEC_PUSH(arena, &problems, json_str(json_array_get(listed, i)));
    if (problems.count == 0)
        VEC_PUSH(arena, &problems, STR("The tests did not run to their end."));
    return problems;
}

struct str export_problem_text(struct arena *arena, const struct export_run *run) {
    SCOPED(buffer_release) struct buffer text = {0};
    buffer_add(&text, export_headline(arena, run));
    str_vec problems = export_problems(arena, run);
    VEC_EACH (problem, &problems)
        buffer_format(&text, " %.*s", STR_ARG(*problem));
    return arena_copy(arena, buffer_str(&text));
}

bool race_fails(const json_t *race) {
    return !field_is(race, "status", "known") && !field_is(race, "status", "ignored");
}

struct str race_headline(struct arena *arena, const json_t *race) {
    struct str headline =
        arena_format(arena, "%.*s race: %.*s", STR_ARG(json_get_str(race, "status")),
                     STR_ARG(name_field(race, "title")));
    *(char *)headline.ptr = (char)toupper((unsigned char)headline.ptr[0]);
    return headline;
}

struct str race_rule_id(struct arena *arena, const json_t *race) {
    struct str kind = text_cut(json_get_str(race, "kind"), RULE_ID_MAX_BYTES);
    char *id = ARENA_NEW(arena, char, kind.len + 1);
    size_t len = 0;
    for (size_t i = 0; i < kind.len; i++) {
        if (isalnum((unsigned char)kind.ptr[i]))
            id[len++] = (char)tolower((unsigned char)kind.ptr[i]);
        else if (len > 0 && id[len - 1] != '-')
            id[len++] = '-';
    }
    struct str rule = {id, len};
    str_eat_end(&rule, STR("-"));
    return rule.len > 0 ? rule : STR("report");
}

// Of a site, a frame or a piece of source.
static struct shown_location shown_location_of(const json_t *document, bool is_own) {
    struct str given = json_get_str(document, "file"), file = given;
    while (str_eat(&file, STR("./")))
        given = file;
    while (str_eat(&file, STR("/")) || str_eat(&file, STR("../")) || str_eat(&file, STR("./")))
        continue;
    int64_t line = json_get_int(document, "line");
    return (struct shown_location){file.len > 0 ? file : NO_FILE,
                                   line > 0 ? line : 1,
                                   is_own && file.len > 0 && file.len == given.len,
                                   json_get_int(document, "column"),
                                   json_get_int(document, "end_line"),
                                   json_get_int(document, "end_column"),
                                   json_get_bool(document, "approximate")};
}

bool is_same_location(struct shown_location a, struct shown_location b) {
    return a.line == b.line && a.column == b.column && str_equal(a.file, b.file);
}

struct shown_location race_location(const json_t *race) {
    struct shown_location best = NO_LOCATION;
    size_t i;
    const json_t *site;
    json_array_foreach (json_object_get(race, "sites"), i, site) {
        struct shown_location location =
            shown_location_of(site, json_get_str(site, "library").len == 0);
        bool decided =
            race_fails(race) && str_equal(json_get_str(site, "id"), json_get_str(race, "site"));
        if (i == 0 || (location.is_in_checkout && (decided || !best.is_in_checkout)))
            best = location;
    }
    // Only a report knows where the expression ends.
    const json_t *access;
    json_array_foreach (race_accesses(race), i, access) {
        struct shown_location location = access_location(access);
        if (is_same_location(location, best) && location.end_line > 0)
            return location;
    }
    return best;
}

const json_t *race_accesses(const json_t *race) {
    return json_object_get(json_object_get(race, "report"), "accesses");
}

static const json_t *site_frame(const json_t *access) {
    return json_array_get(json_object_get(access, "frames"), (size_t)json_get_int(access, "site"));
}

struct shown_location frame_location(const json_t *frame) {
    struct shown_location location = shown_location_of(frame, field_is(frame, "owner", "project"));
    location.column = 0; // A compiler's counts bytes, and is anywhere in the call.
    return location;
}

struct shown_location access_location(const json_t *access) {
    const json_t *source = json_object_get(access, "source");
    struct shown_location location = json_is_object(source) ? shown_location_of(source, true)
                                                            : frame_location(site_frame(access));
    location.is_approximate |= json_get_bool(access, "approximate");
    return location;
}

// "lib/cache.ml:9", "a.out+0x4a10" or empty.
static struct str position_of(struct arena *arena, const json_t *frame) {
    struct str file = name_field(frame, "file"), module = name_field(frame, "module");
    // Where another machine built a library says nothing.
    if (str_starts(file, STR("/")) && !field_is(frame, "owner", "project"))
        file = str_after_last(file, '/');
    int64_t line = json_get_int(frame, "line");
    if (file.len > 0)
        return line > 0 ? arena_format(arena, "%.*s:%" PRId64, STR_ARG(file), line) : file;
    if (module.len == 0)
        return module;
    return arena_format(arena, "%.*s+%.*s", STR_ARG(module), STR_ARG(name_field(frame, "offset")));
}

static struct str function_of(const json_t *frame) {
    struct str function = name_field(frame, "function");
    return function.len > 0 ? function : STR("??");
}

struct str frame_label(struct arena *arena, const json_t *frame) {
    return str_trim(arena_format(arena, "%.*s %.*s", STR_ARG(function_of(frame)),
                                 STR_ARG(position_of(arena, frame))));
}

struct str access_sentence(struct arena *arena, const json_t *access) {
    SCOPED(buffer_release) struct buffer text = {0};
    struct str header = name_field(access, "header");
    str_eat_end(&header, STR(":"));
    str_eat_end(&header, STR(" at"));
    bool writes = field_is(access, "operation", "write");
    struct str data = name_field(access, "data");
    if (writes || field_is(access, "operation", "read"))
        buffer_format(&text, "%s%s%s%.*s by %.*s", writes ? "Write" : "Read",
                      json_get_bool(access, "atomic") ? " (atomic)" : "",
                      data.len > 0 ? " of " : "", STR_ARG(data),
                      STR_ARG(name_field(access, "thread")));
    else
        buffer_add(&text, header.len > 0 ? header : STR("Call"));

    const json_t *frame = site_frame(access), *source = json_object_get(access, "source");
    struct str position = position_of(arena, json_is_object(source) ? source : frame);
    const char *lead = json_get_bool(access, "approximate") ? " near " : " at ";
    if (frame)
        buffer_format(&text, " in %.*s%s%.*s", STR_ARG(function_of(frame)),
                      position.len > 0 ? lead : "", STR_ARG(position));
    else
        buffer_add(&text, STR(", whose stack is lost"));
    return arena_copy(arena, buffer_str(&text));
}

static void add_stack(struct buffer *text, struct arena *arena, const json_t *access) {
    const json_t *source = json_object_get(access, "source");
    size_t at = (size_t)(json_get_int(source, "line") - json_get_int(source, "first_line"));
    struct str line = str_trim(json_str(json_array_get(json_object_get(source, "lines"), at)));
    if (line.len > 0)
        buffer_format(text, "  > %.*s\n", STR_ARG(line));
    // Of the frames above the site, the nearest say the most.
    size_t site = (size_t)json_get_int(access, "site"), shown = 0, i;
    const json_t *frame;
    json_array_foreach (json_object_get(access, "frames"), i, frame) {
        bool is_system_frame = i > site && field_is(frame, "owner", "runtime");
        if (!is_system_frame && i + STACK_TEXT_MAX_FRAMES / 2 > site &&
            shown++ < STACK_TEXT_MAX_FRAMES)
            buffer_format(text, "    #%zu %.*s\n", i, STR_ARG(frame_label(arena, frame)));
    }
}

struct str race_tests_text(struct arena *arena, const json_t *race) {
    struct str text = str_trim(tests_text(arena, race, TESTS_MAX));
    bool has_several = json_array_size(json_object_get(race, "tests")) > 1;
    return text.len > 0
               ? arena_format(arena, "%s%.*s", has_several ? "Tests:\n" : "Test: ", STR_ARG(text))
               : STR("");
}

struct str race_stacks_text(struct arena *arena, const json_t *race) {
    SCOPED(buffer_release) struct buffer text = {0};
    size_t i;
    const json_t *access;
    json_array_foreach (race_accesses(race), i, access) {
        buffer_format(&text, "%s%.*s\n", i > 0 ? "\n" : "",
                      STR_ARG(access_sentence(arena, access)));
        add_stack(&text, arena, access);
    }
    return arena_copy(arena, buffer_str(&text));
}
