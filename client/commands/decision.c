#include "client/commands/decision.h"

#include "client/terminal/race_view.h"
#include "client/terminal/words.h"

enum { RACES_LISTED = 10 };

void decision_set(json_t *body, const char *key, struct str text) {
    if (text.len > 0)
        json_object_set_new(body, key, json_text(text));
}

json_t *decision_body(const struct session *session, const char *action, const str_vec *races) {
    json_t *body = allocated(json_pack("{s:s,s:o}", "action", action, "races", json_texts(*races)));
    decision_set(body, "note", session->options.reason);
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

static void rules_print(struct terminal *out, const char *type, const json_t *rules) {
    size_t i, count = 0;
    const json_t *rule;
    json_array_foreach (rules, i, rule) {
        if (!str_equal(json_get_str(rule, "type"), str_from(type)))
            continue;
        count++;
        terminal_print(out, STYLE_ACCENT, "%s ", type);
        terminal_print(out, STYLE_STRONG, "%s", field(rule, "name"));
        terminal_print(out, STYLE_FAINT, "  by %s on %.10s%s%.10s", field(rule, "actor"),
                       field(rule, "at"), *field(rule, "until") ? ", until " : "",
                       field(rule, "until"));
        terminal_print(out, STYLE_PLAIN, "%s%s\n", *field(rule, "reason") ? ": " : "",
                       field(rule, "reason"));
    }
    if (count == 0)
        terminal_print(out, STYLE_PLAIN, "no %s rules\n", type);
}

int rules_change(struct session *session, const char *type, const str_vec *names, bool remove) {
    struct error err;
    SCOPED(json_release) json_t *answer = NULL;
    if (names->count == 0 && session_has_data(session, &err))
        answer = api_json(session->api, "GET", "", NULL, &err);
    VEC_EACH (name, names) {
        SCOPED(json_release)
        json_t *body =
            json_pack("{s:s,s:o,s:b}", "type", type, "name", json_text(*name), "remove", remove);
        decision_set(body, "reason", session->options.reason);
        decision_set(body, "until", session->options.until);
        json_release(&answer);
        struct api_call call = {.method = "POST", .path = "rules", .body = body, .is_slow = true};
        if (!(answer = api_send(session->api, &call, &err)))
            break;
        session_print_warnings(session, answer);
    }
    if (!answer)
        return session_fail_call(session, &err);
    SCOPED(json_release)
    json_t *document = json_pack("{s:O?}", "rules", json_object_get(answer, "rules"));
    if (session->options.json)
        session_print_json(session, document);
    else
        rules_print(&session->out, type, json_object_get(answer, "rules"));
    return STATUS_OK;
}
