#include "common/http_client.h"
#include "common/json_fields.h"
#include "common/map.h"
#include "common/text.h"
#include "server/export/wording.h"

// GitHub keeps 5,000 results of a run, and refuses a file of over 10 MB.
enum {
    RESULTS_MAX = 5000,
    RESULTS_WITH_STACKS_MAX = 500,
    STACKS_STOP_BYTES = 4 << 20,
    RESULTS_STOP_BYTES = 8 << 20,
    FLOW_MAX_FRAMES = 40,
    MESSAGE_MAX_BYTES = 1000,
};

#define SCHEMA_URL "https://json.schemastore.org/sarif-2.1.0.json"
#define INCONCLUSIVE_RULE "inconclusive"

// Square brackets would make links, and braces placeholders.
static void add_literal(struct buffer *out, struct str text) {
    text = text_cut(text, MESSAGE_MAX_BYTES);
    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i];
        if (c == '[' || c == ']' || c == '\\')
            buffer_add_char(out, '\\');
        else if (c == '{' || c == '}')
            buffer_add_char(out, c);
        buffer_add_char(out, c);
    }
}

static json_t *text_object(struct str text) {
    return JSON_OBJECT_OF({"text", json_text(text)});
}

static json_t *message_of(struct str text) {
    SCOPED(buffer_release) struct buffer literal = {0};
    add_literal(&literal, text);
    return text_object(buffer_str(&literal));
}

static json_t *array_of(json_t *item) {
    return json_pack("[o]", item);
}

static json_t *region_of(struct shown_location location) {
    json_t *region = JSON_OBJECT_OF({"startLine", json_integer(location.line)});
    if (location.is_approximate)
        JSON_SET(region, {"message", text_object(STR(APPROXIMATE_NOTE))});
    if (location.column > 0)
        JSON_SET(region, {"startColumn", json_integer(location.column)});
    if (location.end_line > 0)
        JSON_SET(region, {"endLine", json_integer(location.end_line)},
                 {"endColumn", json_integer(location.end_column)});
    return region;
}

static json_t *location_of(struct shown_location location) {
    SCOPED(buffer_release) struct buffer uri = {0};
    for (struct str part; str_next(&location.file, '/', &part);) {
        if (uri.len > 0)
            buffer_add_char(&uri, '/');
        url_add_encoded(&uri, part);
    }
    return JSON_OBJECT_OF(
        {"physicalLocation",
         JSON_OBJECT_OF({"artifactLocation", JSON_OBJECT_OF({"uri", json_text(buffer_str(&uri))})},
                        {"region", region_of(location)})});
}

// In the order of the calls. NULL for a stack that is lost.
static json_t *flow_of(struct arena *arena, const json_t *access) {
    const json_t *frames = json_object_get(access, "frames");
    size_t site = (size_t)json_get_int(access, "site"), count = json_array_size(frames);
    if (count == 0)
        return NULL;
    size_t top = site > FLOW_MAX_FRAMES / 2 ? site - FLOW_MAX_FRAMES / 2 : 0;
    json_t *steps = json_array();
    for (size_t i = count < top + FLOW_MAX_FRAMES ? count : top + FLOW_MAX_FRAMES; i-- > top;) {
        const json_t *frame = json_array_get(frames, i);
        if (i > site && field_is(frame, "owner", "runtime"))
            continue;
        json_t *location = JSON_SET(location_of(frame_location(frame)),
                                    {"message", message_of(frame_label(arena, frame))});
        json_array_append_new(steps, JSON_OBJECT_OF({"location", location}));
    }
    json_t *thread = JSON_OBJECT_OF({"locations", steps});
    return JSON_OBJECT_OF({"message", message_of(access_sentence(arena, access))},
                          {"threadFlows", array_of(thread)});
}

static json_t *result_create(struct str rule, const char *level, struct shown_location location,
                             struct str fingerprint) {
    return JSON_OBJECT_OF({"ruleId", json_text(rule)}, {"level", json_string(level)},
                          {"locations", array_of(location_of(location))},
                          {"partialFingerprints",
                           JSON_OBJECT_OF({"primaryLocationLineHash", json_text(fingerprint)})});
}

static json_t *result_of(struct arena *arena, const json_t *race) {
    SCOPED(buffer_release) struct buffer message = {0};
    add_literal(&message, race_headline(arena, race));
    buffer_add(&message, STR(". "));
    add_literal(&message, json_get_str(race, "why"));
    if (race_location(race).is_approximate)
        buffer_add(&message, STR(" " APPROXIMATE_NOTE));
    json_t *related = json_array(), *flows = json_array();
    size_t i;
    const json_t *access;
    json_array_foreach (race_accesses(race), i, access) {
        struct str sentence = access_sentence(arena, access);
        buffer_add(&message, STR("\n["));
        add_literal(&message, sentence);
        buffer_format(&message, "](%zu)", i + 1);
        json_array_append_new(related, JSON_SET(location_of(access_location(access)),
                                                {"id", json_integer((json_int_t)i + 1)},
                                                {"message", message_of(sentence)}));
        json_array_append_new(flows, flow_of(arena, access));
    }
    struct str tests = race_tests_text(arena, race);
    for (struct str rest = tests, line; str_next(&rest, '\n', &line);) {
        buffer_add_char(&message, '\n');
        add_literal(&message, line);
    }
    bool fails = race_fails(race);
    struct str url = shared_url(race);
    json_t *result = result_create(race_rule_id(arena, race), fails ? "error" : "warning",
                                   race_location(race), json_get_str(race, "id"));
    return JSON_SET(
        result, {"message", text_object(buffer_str(&message))},
        {"baselineState", json_string(fails ? "new" : "unchanged")}, {"relatedLocations", related},
        {"codeFlows", flows},
        {"properties", tests.len > 0
                           ? JSON_OBJECT_OF({"tests", json_incref(json_object_get(race, "tests"))})
                           : NULL},
        {"hostedViewerUri", url.len > 0 ? json_text(url) : NULL});
}

static json_t *rule_create(struct str id, struct str name, const char *description,
                           const char *help) {
    return JSON_OBJECT_OF({"id", json_text(id)}, {"shortDescription", message_of(name)},
                          {"fullDescription", text_object(str_from(description))},
                          {"help", text_object(str_from(help))});
}

struct sarif {
    struct buffer *out;
    size_t result_count;
    json_t *rules; // By id.
};

// Takes the reference.
static void add_result(struct sarif *sarif, json_t *result) {
    if (sarif->result_count++ > 0)
        buffer_add_char(sarif->out, ',');
    json_write(sarif->out, result);
    json_decref(result);
}

// With no result, code scanning would close every alert and show a green check.
static void add_inconclusive(struct sarif *sarif, struct str problem) {
    json_t *result =
        result_create(STR(INCONCLUSIVE_RULE), "error", NO_LOCATION, STR(INCONCLUSIVE_RULE));
    add_result(sarif, JSON_SET(result, {"message", message_of(problem)}));
    json_object_set_new(
        sarif->rules, INCONCLUSIVE_RULE,
        rule_create(STR(INCONCLUSIVE_RULE), STR("The run proves nothing"),
                    "The tests failed, or did not run to their end under ThreadSanitizer.",
                    "Mend the cause that the message names, and run the tests again."));
}

static void add_race(struct sarif *sarif, const json_t *race) {
    SCOPED(arena_release) struct arena arena = {0};
    add_result(sarif, result_of(&arena, race));
    struct str id = race_rule_id(&arena, race);
    if (!json_object_get(sarif->rules, id.ptr))
        json_object_set_new(
            sarif->rules, id.ptr,
            rule_create(id, text_cut(json_get_str(race, "kind"), MESSAGE_MAX_BYTES / 4),
                        "ThreadSanitizer reported this while the tests ran. One result stands for "
                        "all reports of one race.",
                        "Fix the race, or make it known with `racebook accept`."));
}

// All of SARIF's run but its results. `left_out` counts the races that did not fit.
static json_t *run_rest(struct arena *arena, const struct export_run *run, json_t *rules_by_id,
                        size_t left_out) {
    json_t *rules = json_array(), *notes = json_array(), *rule;
    const char *id;
    json_object_foreach (rules_by_id, id, rule)
        json_array_append(rules, rule);
    bool is_inconclusive = export_is_inconclusive(run);
    if (is_inconclusive)
        json_array_append_new(
            notes, JSON_OBJECT_OF({"level", json_string("error")},
                                  {"message", message_of(export_problem_text(arena, run))}));
    if (left_out > 0)
        json_array_append_new(
            notes, JSON_OBJECT_OF(
                       {"message",
                        text_object(arena_format(arena, "%zu more races do not fit.", left_out))}));
    json_t *driver = JSON_OBJECT_OF({"name", json_string("racebook")},
                                    {"version", json_string(RACEBOOK_VERSION)}, {"rules", rules});
    // The part before the last slash keeps one suite's upload from replacing another's.
    struct str suite = json_get_str(run->head, "suite");
    struct str category =
        arena_format(arena, "racebook/%.*s%s", STR_ARG(suite), suite.len > 0 ? "/" : "");
    return JSON_OBJECT_OF(
        {"tool", JSON_OBJECT_OF({"driver", driver})},
        {"columnKind", json_string("unicodeCodePoints")},
        {"automationDetails", JSON_OBJECT_OF({"id", json_text(category)})},
        {"invocations",
         array_of(JSON_OBJECT_OF({"executionSuccessful", json_boolean(!is_inconclusive)},
                                 {"toolExecutionNotifications", notes}))});
}

void export_sarif(struct buffer *out, const struct export_run *run) {
    SCOPED(arena_release) struct arena arena = {0};
    SCOPED(buffer_release) struct buffer results = {0};
    SCOPED(json_release) json_t *rules = json_object();
    struct sarif sarif = {&results, 0, rules};
    if (export_is_inconclusive(run))
        add_inconclusive(&sarif, export_problem_text(&arena, run));
    size_t count = export_race_count(run), next = 0;
    for (; next < count && sarif.result_count < RESULTS_MAX && results.len < RESULTS_STOP_BYTES;
         next++) {
        bool with_stacks =
            sarif.result_count < RESULTS_WITH_STACKS_MAX && results.len < STACKS_STOP_BYTES;
        SCOPED(json_release) json_t *race = run->race(run->state, next, with_stacks);
        // GitHub does not read "suppressions", so an ignored race is left out.
        if (!field_is(race, "status", "ignored"))
            add_race(&sarif, race);
    }
    SCOPED(json_release)
    json_t *log =
        JSON_OBJECT_OF({"$schema", json_string(SCHEMA_URL)}, {"version", json_string("2.1.0")});
    SCOPED(json_release) json_t *rest = run_rest(&arena, run, rules, count - next);
    json_write_up_to_array(out, log, "runs");
    json_write_up_to_array(out, rest, "results");
    buffer_add(out, buffer_str(&results));
    buffer_add(out, STR("]}]}\n"));
}
