#include "client/upload/preview.h"

#include "client/upload/conversation.h"
#include "client/upload/envelope.h"

bool run_preview(struct session *session, const struct run *run, struct str race,
                 struct preview *preview, struct error *err) {
    // The run may go on, and needs a new envelope then.
    SCOPED(run_release) struct run so_far = *run;
    envelope_of_run(session, &so_far);
    SCOPED(json_release)
    json_t *body = race.len > 0 ? json_pack("{s:o}", "race", json_text(race)) : NULL;
    SCOPED(json_release)
    json_t *answer = conversation_hold(
        session, &so_far, (struct last_request){.route = "preview", .body = body}, err);
    if (!answer)
        return false;
    if (!json_is_array(json_object_get(answer, "races")))
        return error_set(err, ERR_SYSTEM, "the server did not say which races showed");
    *preview = (struct preview){
        .site_count = json_get_int(answer, "site_count"),
        .report_count = json_get_int(answer, "report_count"),
    };
    SCOPED(buffer_release) struct buffer dumps = {0};
    if (json_array_size(json_object_get(answer, "dumps")) > 0)
        json_write(&dumps, json_object_get(answer, "dumps"));
    preview->dumps = arena_copy(&session->arena, buffer_str(&dumps));
    SCOPED(buffer_release) struct buffer shown = {0};
    if (json_is_object(json_object_get(answer, "race")))
        json_write(&shown, json_object_get(answer, "race"));
    preview->race = arena_copy(&session->arena, buffer_str(&shown));
    size_t i;
    const json_t *text;
    json_array_foreach (json_object_get(answer, "races"), i, text)
        preview->has_race |= str_equal(json_str(text), race);
    json_array_foreach (json_object_get(answer, "on_purpose"), i, text)
        preview->has_race_on_purpose |= str_equal(json_str(text), race);
    json_array_foreach (json_object_get(answer, "problems"), i, text)
        VEC_PUSH(&session->arena, &preview->problems, arena_copy(&session->arena, json_str(text)));
    return true;
}
