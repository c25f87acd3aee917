#include "client/commands/rules.h"

#include "client/commands/baseline_file.h"
#include "client/terminal/words.h"
#include "client/upload/prepare.h"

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

static json_t *send_rule(struct session *session, const char *type, struct str name, bool remove,
                         struct error *err) {
    SCOPED(json_release)
    json_t *body =
        json_pack("{s:s,s:o,s:b}", "type", type, "name", json_text(name), "remove", remove);
    api_body_set(body, "reason", session->options.reason);
    api_body_set(body, "until", session->options.until);
    struct api_call call = {.method = "POST", .path = "rules", .body = body, .is_slow = true};
    return api_send(session->api, &call, err);
}

static void print_answer(struct session *session, const char *type, const json_t *answer) {
    SCOPED(json_release)
    json_t *document = json_pack("{s:O?}", "rules", json_object_get(answer, "rules"));
    if (session->options.json)
        session_print_json(session, document);
    else
        rules_print(&session->out, type, json_object_get(answer, "rules"));
    session_print_warnings(session, answer);
}

int rules_change(struct session *session, const char *type, const str_vec *names, bool remove) {
    struct error err;
    SCOPED(json_release) json_t *answer = NULL;
    if (names->count == 0 && session_has_data(session, &err))
        answer = api_json(session->api, "GET", "", NULL, &err);
    struct str path = names->count > 0 ? baseline_path(session) : STR("");
    // A hosted server does not mirror the file, so a rule may be in that alone.
    bool may_be_unknown = remove && path.len > 0 && session->options.server.len > 0;
    VEC_EACH (name, names) {
        json_release(&answer);
        answer = send_rule(session, type, *name, remove, &err);
        if (!answer && may_be_unknown && err.kind == ERR_NOT_FOUND)
            answer = api_json(session->api, "GET", "", NULL, &err);
        if (!answer)
            break;
    }
    if (!answer)
        return session_fail_call(session, &err);
    print_answer(session, type, answer);
    if (path.len == 0)
        return STATUS_OK;
    return baseline_file_decide(session, NULL, path,
                                json_pack("{s:s,s:s,s:o}", "action", "rules", "rule_type", type,
                                          "dropped_rules",
                                          json_texts(remove ? *names : (str_vec){0})));
}
