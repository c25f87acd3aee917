#include "common/json_fields.h"
#include "server/export/wording.h"

static void add_entry(struct buffer *out, struct str description, struct str check,
                      struct str fingerprint, const char *severity,
                      struct shown_location location) {
    SCOPED(json_release)
    json_t *entry = JSON_OBJECT_OF(
        {"description", json_text(description)}, {"check_name", json_text(check)},
        {"fingerprint", json_text(fingerprint)}, {"severity", json_string(severity)},
        {"location",
         JSON_OBJECT_OF({"path", json_text(location.file)},
                        {"lines", JSON_OBJECT_OF({"begin", json_integer(location.line)})})});
    if (out->ptr[out->len - 1] != '[')
        buffer_add_char(out, ',');
    json_write(out, entry);
}

void export_codequality(struct buffer *out, const struct export_run *run) {
    SCOPED(arena_release) struct arena arena = {0};
    buffer_add_char(out, '[');
    if (export_is_inconclusive(run)) {
        // GitLab shows only what the target branch lacks, and that may have been inconclusive too.
        struct str fingerprint =
            arena_format(&arena, "inconclusive-%.*s-%.*s", STR_ARG(json_get_str(run->head, "id")),
                         STR_ARG(json_get_str(run->head, "created_at")));
        add_entry(out, export_problem_text(&arena, run), STR("inconclusive"), fingerprint,
                  "blocker", NO_LOCATION);
    }
    for (size_t i = 0; i < export_race_count(run); i++) {
        SCOPED(json_release) json_t *race = run->race(run->state, i, false);
        struct str description =
            arena_format(&arena, "%.*s. %.*s", STR_ARG(race_headline(&arena, race)),
                         STR_ARG(json_get_str(race, "why")));
        if (!field_is(race, "status", "ignored"))
            add_entry(out, description, race_rule_id(&arena, race), json_get_str(race, "id"),
                      race_fails(race) ? "critical" : "minor", race_location(race));
        arena_release(&arena);
    }
    buffer_add(out, STR("]\n"));
}
