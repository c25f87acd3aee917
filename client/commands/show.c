// racebook show: a race, with the report that failed a run or that of a pair that the user picks.
#include "client/commands/commands.h"
#include "client/state.h"
#include "client/terminal/race_view.h"
#include "common/json_fields.h"

static bool has_failed(const json_t *hit) {
    struct str status = json_get_str(hit, "status");
    return str_equal(status, STR("new")) || str_equal(status, STR("regressed"));
}

// This checkout's last run if the race failed it, and else the race's own last run if it failed
// that.
static struct str find_failed_run(struct session *session, const json_t *race) {
    struct str own = state_read(session, STATE_LAST_RUN);
    const json_t *hits = json_object_get(race, "hits"), *hit;
    size_t i;
    json_array_foreach (hits, i, hit)
        if (has_failed(hit) && str_equal(json_get_str(hit, "run"), own))
            return own;
    hit = json_array_get(hits, 0);
    return has_failed(hit) ? json_get_str(hit, "run") : STR("");
}

static bool has_pair(const json_t *race, struct str id) {
    size_t i;
    const json_t *pair;
    json_array_foreach (json_object_get(race, "pairs"), i, pair)
        if (str_equal(json_get_str(pair, "id"), id))
            return true;
    return false;
}

// Only the report is replaced, since the rest tells of all runs.
static bool choose_report(struct session *session, json_t *race, struct error *err) {
    struct str pair = session->options.pair, run = session->options.run;
    struct str id = json_get_str(race, "id");
    if (pair.len > 0 && !has_pair(race, pair))
        return error_set(err, ERR_INVALID,
                         "race %.*s has no pair %s; `racebook show %.*s` lists them", STR_ARG(id),
                         pair.ptr, STR_ARG(id));
    run = run.len > 0 ? run : find_failed_run(session, race);
    if (run.len == 0 && pair.len == 0)
        return true;
    SCOPED(buffer_release) struct buffer path = {0};
    buffer_add(&path, STR("races/"));
    url_add_encoded(&path, id);
    api_path_add_query(&path, "run", run);
    api_path_add_query(&path, "pair", pair);
    SCOPED(json_release) json_t *chosen = api_json(session->api, "GET", path.ptr, NULL, err);
    if (!chosen)
        return false;
    if (session->options.run.len > 0 && !json_is_object(json_object_get(chosen, "run")))
        return error_set(err, ERR_INVALID, "run %s did not show race %.*s", run.ptr, STR_ARG(id));
    static const char *const keys[] = {"report", "pair", "cure"};
    for (size_t i = 0; i < COUNT(keys); i++)
        JSON_SET(race, {keys[i], json_incref(json_object_get(chosen, keys[i]))});
    return true;
}

int command_show(struct session *session) {
    struct error err;
    SCOPED(json_release)
    json_t *race = session_has_data(session, &err)
                       ? api_race(session->api, session->options.operands.items[0], &err)
                       : NULL;
    if (!race || !choose_report(session, race, &err))
        return session_fail_call(session, &err);
    if (session->options.json)
        session_print_json(session, race);
    else
        race_view_print_details(
            &session->out, &(struct blamer){.arena = &session->arena, .context = &session->context},
            race);
    return STATUS_OK;
}
