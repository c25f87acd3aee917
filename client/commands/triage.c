// racebook ignore, resolve, reopen, note, merge, split and skip.
#include "client/commands/baseline_file.h"
#include "client/commands/commands.h"
#include "client/commands/decision.h"
#include "client/commands/rules.h"
#include "client/terminal/words.h"

static json_t *about_operands(const struct session *session, const char *action) {
    return decision_body(session, action, &session->options.operands);
}

static json_t *about_first_operand(const struct session *session, const char *action) {
    return decision_body(session, action,
                         &(str_vec){.items = session->options.operands.items, .count = 1});
}

static bool names_one_target(const struct options *options) {
    return (options->operands.count > 0) + (options->inside.len > 0) + (options->in_test.len > 0) ==
           1;
}

static int change_rule(struct session *session, bool remove) {
    struct options *options = &session->options;
    bool is_test = options->in_test.len > 0;
    str_vec name = {.items = is_test ? &options->in_test : &options->inside, .count = 1};
    return rules_change(session, is_test ? "in_test" : "inside", &name, remove);
}

int command_ignore(struct session *session) {
    const struct options *options = &session->options;
    if (!names_one_target(options))
        return decision_refuse(
            session, "name either races or, with --inside or --in-test, a library or a test");
    if (str_trim(options->reason).len == 0)
        return decision_refuse(session, "say with --reason why it is harmless");
    if (options->operands.count == 0)
        return change_rule(session, false);
    json_t *body = about_operands(session, "ignore");
    api_body_set(body, "until", options->until);
    return baseline_file_decide_if_any(session, "ignored", body);
}

int command_reopen(struct session *session) {
    if (!names_one_target(&session->options))
        return decision_refuse(
            session, "name either races or, with --inside or --in-test, a library or a test");
    if (session->options.operands.count == 0)
        return change_rule(session, true);
    return baseline_file_decide_if_any(session, "reopened", about_operands(session, "reopen"));
}

int command_resolve(struct session *session) {
    json_t *body = about_operands(session, "resolve");
    api_body_set(body, "commit", session->context.commit);
    return baseline_file_decide_if_any(session, "resolved", body);
}

int command_note(struct session *session) {
    const str_vec *operands = &session->options.operands;
    SCOPED(buffer_release) struct buffer note = {0};
    for (size_t i = 1; i < operands->count; i++)
        buffer_format(&note, "%s%s", i > 1 ? " " : "", operands->items[i].ptr);
    json_t *body = about_first_operand(session, "note");
    api_body_set(body, "note", buffer_str(&note));
    return decision_send(session, "noted on", body);
}

int command_merge(struct session *session) {
    return decision_send(session, "merged into", about_operands(session, "merge"));
}

// Turns "FILE:LINE" into the id of the race's site there.
static bool site_find(struct session *session, struct str race_id, struct str *site,
                      struct error *err) {
    SCOPED(json_release)
    json_t *race = session_has_data(session, err) ? api_race(session->api, race_id, err) : NULL;
    if (!race)
        return false;
    size_t i;
    const json_t *each;
    json_array_foreach (json_object_get(race, "sites"), i, each) {
        if (str_equal(*site, arena_format(&session->arena, "%s:%lld", field(each, "file"),
                                          number(each, "line")))) {
            *site = arena_copy(&session->arena, json_get_str(each, "id"));
            return true;
        }
    }
    return error_set(err, ERR_NOT_FOUND, "race %s has no site at %s; `racebook show %s` lists them",
                     race_id.ptr, site->ptr, race_id.ptr);
}

int command_split(struct session *session) {
    struct str race = session->options.operands.items[0], site = session->options.operands.items[1];
    struct error err;
    if (str_contains(site, STR(":")) && !site_find(session, race, &site, &err))
        return session_fail_call(session, &err);
    json_t *body = about_first_operand(session, "split");
    api_body_set(body, "site", site);
    return decision_send(session, "split into", body);
}

int command_skip(struct session *session) {
    if (session->options.remove && session->options.operands.count == 0)
        return decision_refuse(session, "--remove needs the names to remove");
    return rules_change(session, "skip", &session->options.operands, session->options.remove);
}
