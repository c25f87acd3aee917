#include "client/commands/rules.h"

#include "client/commands/commands.h"
#include "client/terminal/words.h"
#include "client/upload/prepare.h"

#include <unistd.h>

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

static int print_answer(struct session *session, const char *type, const json_t *answer) {
    SCOPED(json_release)
    json_t *document = json_pack("{s:O?}", "rules", json_object_get(answer, "rules"));
    if (session->options.json)
        session_print_json(session, document);
    else
        rules_print(&session->out, type, json_object_get(answer, "rules"));
    session_print_warnings(session, answer);
    return STATUS_OK;
}

int rules_change(struct session *session, const char *type, const str_vec *names, bool remove) {
    struct error err;
    SCOPED(json_release) json_t *answer = NULL;
    if (names->count == 0 && session_has_data(session, &err))
        answer = api_json(session->api, "GET", "", NULL, &err);
    VEC_EACH (name, names) {
        json_release(&answer);
        if (!(answer = send_rule(session, type, *name, remove, &err)))
            break;
    }
    return answer ? print_answer(session, type, answer) : session_fail_call(session, &err);
}

int rules_change_test(struct session *session, bool remove) {
    struct str name = session->options.in_test, path = baseline_path(session);
    struct error err;
    if (path.len > 0 && access(path.ptr, F_OK) != 0) {
        error_fill_errno(&err, "opening %s", path.ptr);
        return session_fail(session, STATUS_USAGE, &err);
    }
    // The rule may be in the file alone, or in the data alone.
    SCOPED(json_release) json_t *answer = send_rule(session, "in_test", name, remove, &err);
    if (!answer && !(remove && path.len > 0 && err.kind == ERR_NOT_FOUND))
        return session_fail_call(session, &err);
    if (path.len > 0) {
        SCOPED(json_release)
        json_t *body = json_pack("{s:s,s:o}", "action", remove ? "reopen" : "ignore", "in_test",
                                 json_text(name));
        if (baseline_change(session, path, body, &err))
            terminal_print(&session->out, STYLE_PLAIN, "wrote %s: %s %s. Commit it.\n", path.ptr,
                           remove ? "it no longer excuses" : "it excuses", name.ptr);
        else if (!answer || !remove || err.kind != ERR_NOT_FOUND)
            return session_fail_call(session, &err);
    }
    if (!answer)
        answer = api_json(session->api, "GET", "", NULL, &err);
    if (!answer && err.kind != ERR_NOT_FOUND)
        return session_fail_call(session, &err);
    answer = answer ? answer : json_pack("{s:[]}", "rules");
    // The file's rules count there, and the data's list would mislead.
    if (path.len == 0 || session->options.json)
        return print_answer(session, "in_test", answer);
    session_print_warnings(session, answer);
    return STATUS_OK;
}
