// What people decide: about races, and about helpers and libraries.
#include "server/triage/triage.h"
#include "common/digest.h"
#include "common/json_fields.h"
#include "common/limits.h"
#include "server/documents/documents.h"
#include "server/http/route.h"
#include "server/ingest/regroup.h"
#include "server/routes/body_fields.h"
#include "server/routes/reading.h"
#include "server/store/answers.h"
#include "server/store/excused.h"
#include "server/store/project_rules.h"
#include "server/store/projects.h"

#include <time.h>

// Leaves `*rows` NULL if the body lacks the list.
static bool read_rows(const struct request *request, const char *key, const struct map **rows,
                      struct error *err) {
    const json_t *list = json_object_get(request->json, key);
    if (!list || json_is_null(list))
        return true;
    struct map *set = ARENA_NEW(request->arena, struct map, 1);
    bool is_list = json_is_array(list);
    for (size_t i = 0; i < json_array_size(list); i++) {
        uint64_t row = 0;
        is_list &= str_to_u64(json_str(json_array_get(list, i)), 10, &row);
        map_entry(request->arena, set, MAP_KEY(row))->value = set;
    }
    *rows = set;
    return is_list || error_set(err, ERR_INVALID, "\"%s\" must be a list of ids", key);
}

static bool accept(const struct request *request, struct triage *triage, struct error *err) {
    struct str id;
    struct str branch;
    struct acceptance acceptance = {0};
    if (!body_text(request, "run", LABEL_MAX_BYTES, &id, err) ||
        !body_text(request, "branch", LABEL_MAX_BYTES, &branch, err) ||
        !read_rows(request, "sites", &acceptance.seen_sites, err) ||
        !read_rows(request, "pairs", &acceptance.seen_pairs, err) ||
        !triage_find_run(triage, id, branch, &acceptance.run, err))
        return false;
    if (!acceptance.run)
        return error_set(err, ERR_NOT_FOUND, "there is no run to accept; `racebook run` makes one");
    triage_accept(triage, &acceptance);
    return true;
}

static bool unaccept(UNUSED const struct request *request, struct triage *triage,
                     UNUSED struct error *err) {
    triage_unaccept(triage, false);
    return true;
}

static bool ignore(const struct request *request, struct triage *triage, struct error *err) {
    int64_t until = 0;
    bool is_edit = false;
    if (triage->note.len == 0)
        return error_set(err, ERR_INVALID, "ignoring a race needs a reason");
    if (!body_until(request, &until, err) || !body_flag(request, "edit", &is_edit, err))
        return false;
    triage_ignore(triage, until, is_edit);
    return true;
}

static bool resolve(const struct request *request, struct triage *triage, struct error *err) {
    struct str text;
    struct str commit;
    if (!body_text(request, "commit", LABEL_MAX_BYTES, &text, err) ||
        !triage_find_commit(triage, text, &commit, err))
        return false;
    triage_resolve(triage, commit);
    return true;
}

static bool reopen(UNUSED const struct request *request, struct triage *triage, struct error *err) {
    return triage_reopen(triage, err);
}

static bool note(UNUSED const struct request *request, struct triage *triage, struct error *err) {
    if (triage->note.len == 0)
        return error_set(err, ERR_INVALID, "the note is empty");
    triage_note(triage);
    return true;
}

static bool merge(UNUSED const struct request *request, struct triage *triage, struct error *err) {
    return triage_merge(triage, err);
}

static bool split(const struct request *request, struct triage *triage, struct error *err) {
    uint64_t site = 0;
    if (!str_to_u64(json_get_str(request->json, "site"), 10, &site) || site > INT64_MAX)
        return error_set(err, ERR_INVALID, "splitting needs the id of a site, as a string");
    return triage_split(triage, (int64_t)site, err);
}

static const struct action {
    const char *name;
    bool needs_races;
    bool (*act)(const struct request *request, struct triage *triage, struct error *err);
} actions[] = {
    {"accept", false, accept},  {"unaccept", true, unaccept}, {"ignore", true, ignore},
    {"resolve", true, resolve}, {"reopen", true, reopen},     {"note", true, note},
    {"merge", true, merge},     {"split", false, split},
};

static bool has_project(const struct request *request, struct error *err) {
    return request->project ||
           error_set(err, ERR_NOT_FOUND, "the project %s has no runs yet; `racebook run` makes one",
                     request->project_name.ptr);
}

// The same key with another body is another decision.
static bool act_once(const struct request *request, const struct action *action,
                     struct triage *triage, struct error *err) {
    struct str key;
    if (!body_text(request, "key", LABEL_MAX_BYTES, &key, err))
        return false;
    if (key.len == 0)
        return action->act(request, triage, err);
    SCOPED(buffer_release) struct buffer whole = {0};
    buffer_format(&whole, "%.*s\n", STR_ARG(request->project_name));
    json_write(&whole, request->json);
    struct digest digest = digest_of(buffer_str(&whole));
    if (answer_find(triage->db, triage->arena, triage->project, digest_str(&digest), &triage->races,
                    &triage->warnings))
        return true;
    if (!action->act(request, triage, err))
        return false;
    answer_keep(triage->db, digest_str(&digest), triage->now, triage->races, triage->warnings);
    return true;
}

static bool triage_post(struct request *request, struct error *err) {
    const struct action *action = NULL;
    for (size_t i = 0; i < COUNT(actions); i++) {
        if (str_equal(json_get_str(request->json, "action"), str_from(actions[i].name)))
            action = &actions[i];
    }
    if (!action)
        return error_set(
            err, ERR_INVALID,
            "\"action\" must be accept, unaccept, ignore, resolve, reopen, note, merge or split");
    if (!has_project(request, err))
        return false;
    SCOPED(store_return) struct db *db = store_write(request->engine->store);
    struct triage triage = {.db = db,
                            .arena = request->arena,
                            .project = request->project,
                            .now = time(NULL),
                            .actor = request->actor};
    str_vec ids = {0};
    if (!body_text(request, "note", NOTE_MAX_BYTES, &triage.note, err) ||
        !body_race_ids(request, &ids, err) || !triage_find_races(&triage, &ids, err))
        return false;
    if (action->needs_races && triage.races.count == 0)
        return error_set(err, ERR_INVALID, "\"races\" must name a race to %s", action->name);
    if (!act_once(request, action, &triage, err))
        return false;
    json_t *head = JSON_OBJECT_OF({"next", json_null()}, {"warnings", json_texts(triage.warnings)});
    // A failed commit replaces the reply.
    return reply_races(request, db, &triage.races, head, err) && store_commit(db, err);
}

static bool read_rule(const struct request *request, struct project_rule *rule, bool is_removal,
                      struct error *err) {
    *rule =
        (struct project_rule){.type = json_get_str(request->json, "type"), .actor = request->actor};
    bool is_in_test = str_equal(rule->type, STR("in_test"));
    bool ignores = is_in_test || str_equal(rule->type, STR("inside"));
    if (!ignores && !str_equal(rule->type, STR("skip")))
        return error_set(err, ERR_INVALID, "\"type\" must be skip, inside or in_test");
    if (!body_text(request, "name", is_in_test ? TEST_NAME_MAX_BYTES : LABEL_MAX_BYTES, &rule->name,
                   err) ||
        !body_text(request, "reason", NOTE_MAX_BYTES, &rule->reason, err) ||
        !body_until(request, &rule->until, err))
        return false;
    if (rule->name.len == 0)
        return error_set(err, ERR_INVALID, "the rule needs a name");
    if (!ignores && rule->until != FOR_EVER)
        return error_set(err, ERR_INVALID,
                         "a helper is skipped until it is removed, not to a date");
    return !ignores || is_removal || rule->reason.len > 0 ||
           error_set(err, ERR_INVALID, "ignoring a %s's races needs a reason",
                     is_in_test ? "test" : "library");
}

static bool rules_post(struct request *request, struct error *err) {
    struct project_rule rule;
    bool is_removal = false;
    if (!body_flag(request, "remove", &is_removal, err) ||
        !read_rule(request, &rule, is_removal, err))
        return false;
    SCOPED(store_return) struct db *db = store_write(request->engine->store);
    // A rule may come before the first run.
    int64_t project = project_ensure(db, request->project_name);
    if (!is_removal)
        project_rule_put(db, project, &rule);
    else if (!project_rule_remove(db, project, rule.type, rule.name))
        return db_check(db, err) && error_set(err, ERR_NOT_FOUND, "there is no %.*s rule for %.*s",
                                              STR_ARG(rule.type), STR_ARG(rule.name));
    triage_apply_rules(db, project, time(NULL));
    struct view *view = view_create(request->arena, db, project, request->base_url);
    SCOPED(json_release) json_t *document = JSON_OBJECT_OF({"rules", project_rules_document(view)});
    if (!is_removal && str_equal(rule.type, STR("in_test")) &&
        !project_has_test(db, project, rule.name))
        JSON_SET(document, {"warnings",
                            json_pack("[o]", json_text(arena_format(
                                                 request->arena,
                                                 "No test called \"%.*s\" has shown a race so far. "
                                                 "`racebook show ID` lists the tests of a race.",
                                                 STR_ARG(rule.name))))});
    if (!store_commit(db, err))
        return false;
    store_return(&db);
    struct regroup_result regrouped = {0};
    if (str_equal(rule.type, STR("skip")) &&
        !regroup(request->engine, project, NULL, &regrouped, err))
        return false;
    return reply_json(request, json_incref(document));
}

const struct route triage_routes[] = {
    {"POST", PROJECT_PATH "/triage", SCOPE_TRIAGE, JSON_MAX_BYTES, .handle = triage_post},
    {"POST", PROJECT_PATH "/rules", SCOPE_TRIAGE, JSON_MAX_BYTES, .handle = rules_post},
    {0},
};
