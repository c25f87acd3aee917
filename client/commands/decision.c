#include "client/commands/decision.h"

#include "client/terminal/race_view.h"

enum { RACES_LISTED = 10 };

json_t *decision_body(const struct session *session, const char *action, const str_vec *races) {
    json_t *body = allocated(json_pack("{s:s,s:o}", "action", action, "races", json_texts(*races)));
    api_body_set(body, "note", session->options.reason);
    return body;
}

void decision_print(struct session *session, const char *done, const struct race_list *list) {
    if (session->options.json) {
        race_list_print_json(session, list);
    } else if (list->count == 0 || list->count > RACES_LISTED) {
        terminal_print(&session->out, STYLE_GOOD, "%s", done);
        terminal_print(&session->out, STYLE_PLAIN, " %zu races\n", list->count);
    } else {
        for (size_t i = 0; i < list->count; i++) {
            SCOPED(json_release) json_t *race = race_list_get(list, i);
            race_view_print_heading(&session->out, STYLE_GOOD, done, race);
        }
    }
    session_print_warnings(session, list->document);
}

int decision_send(struct session *session, const char *done, json_t *body) {
    struct error err;
    struct api_call call = {.method = "POST", .path = "triage", .body = body, .is_slow = true};
    SCOPED(race_list_release) struct race_list list = {0};
    bool ok = session_has_data(session, &err) && race_list_fetch(session, &call, &list, &err);
    json_decref(body);
    if (!ok)
        return session_fail_call(session, &err);
    decision_print(session, done, &list);
    return STATUS_OK;
}

int decision_refuse(struct session *session, const char *mistake) {
    struct error err;
    error_fill(&err, ERR_INVALID, "%s", mistake);
    return session_fail(session, STATUS_USAGE, &err);
}
