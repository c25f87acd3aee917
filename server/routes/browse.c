// Projects, races and the list of runs.
#include "common/json_fields.h"
#include "common/limits.h"
#include "common/text.h"
#include "server/browse/list.h"
#include "server/browse/projects.h"
#include "server/browse/races.h"
#include "server/browse/runs.h"
#include "server/documents/documents.h"
#include "server/routes/reading.h"

#include <inttypes.h>

enum { PAGE_USUAL = 50, PAGE_MAX = 1000, SEARCH_MAX_BYTES = 3000 };

static bool limit_read(const struct request *request, size_t *limit, struct error *err) {
    struct str text = request_query(request, "limit");
    uint64_t number = PAGE_USUAL;
    if (text.len > 0 && (!str_to_u64(text, 10, &number) || number == 0))
        return error_set(err, ERR_INVALID, "limit must be a whole number of at least 1");
    *limit = number < PAGE_MAX ? (size_t)number : PAGE_MAX;
    return true;
}

// A cursor is the name of its list's order and a position in that order.
static json_t *cursor_document(struct request *request, const char *order, int64_t position) {
    if (position == 0)
        return json_null();
    return json_text(arena_format(request->arena, "%s-%" PRIx64, order, (uint64_t)position));
}

static bool cursor_read(const struct request *request, const char *order, int64_t *position,
                        struct error *err) {
    struct str text = request_query(request, "cursor");
    uint64_t number = INT64_MAX;
    if (text.len > 0 && !(str_eat(&text, str_from(order)) && str_eat(&text, STR("-")) &&
                          str_to_u64(text, 16, &number) && number <= INT64_MAX))
        return error_set(err, ERR_INVALID,
                         "cursor must be the \"next\" of an earlier page in the same order");
    *position = (int64_t)number;
    return true;
}

static bool projects_get(struct request *request, struct error *err) {
    SCOPED(store_return) struct db *db = store_read(request->engine->store);
    json_t *array = json_array();
    id_vec projects = browse_projects(db, request->arena);
    VEC_EACH (project, &projects) {
        SCOPED(arena_release) struct arena scratch = {0};
        if (request_may_read(request, *project))
            json_array_append_new(array, project_brief_document(view_create(&scratch, db, *project,
                                                                            request->base_url)));
    }
    return reply_document(request, db, JSON_OBJECT_OF({"projects", array}), err);
}

static bool project_get(struct request *request, struct error *err) {
    SCOPED(store_return) struct db *db = store_read(request->engine->store);
    return reply_document(request, db, project_document(request_view(request, db)), err);
}

static const char *const state_names[] = {
    [LIST_ALL] = "all",         [LIST_OPEN] = "open",
    [LIST_NEW] = "new",         [LIST_REGRESSED] = "regressed",
    [LIST_QUIET] = "quiet",     [LIST_FIXED] = "fixed",
    [LIST_IGNORED] = "ignored", NULL,
};

static void add_overview(struct request *request, struct db *db, const struct race_filter *filter,
                         json_t *head) {
    struct race_counts counts = browse_race_counts(db, request->arena, request->project, filter);
    json_t *by_state = json_object();
    for (size_t state = 0; state < LIST_STATE_COUNT; state++)
        json_object_set_new(by_state, state_names[state], json_integer(counts.of[state]));
    JSON_SET(head, {"counts", by_state},
             {"recent_runs", recent_runs_document(request_view(request, db))});
}

static bool races_get(struct request *request, struct error *err) {
    static const char *const orders[] = {[ORDER_LAST_SEEN] = "last_seen",
                                         [ORDER_FIRST_SEEN] = "first_seen",
                                         [ORDER_REPORTS] = "reports",
                                         NULL};
    struct race_filter filter = {
        .kind = request_query(request, "kind"),
        .branch = request_query(request, "branch"),
        .suite = request_query(request, "suite"),
    };
    size_t state = 0, order = 0;
    bool has_overview = false;
    if (!request_choice(request, "state", state_names, &state, err) ||
        !request_choice(request, "sort", orders, &order, err) ||
        !cursor_read(request, orders[order], &filter.below_rank, err) ||
        !limit_read(request, &filter.limit, err) ||
        !request_flag(request, "overview", &has_overview, err))
        return false;
    struct str search = request_query(request, "q");
    if (search.len > SEARCH_MAX_BYTES)
        return error_set(err, ERR_INVALID, "q may have at most %d bytes", SEARCH_MAX_BYTES);
    filter.state = (enum list_state)state;
    filter.order = (enum race_order)order;

    SCOPED(store_return) struct db *db = store_read(request->engine->store);
    filter.terms = search_terms_read(db, request->arena, request->project, search);
    struct race_page page = browse_race_page(db, request->arena, request->project, &filter);
    json_t *head =
        JSON_OBJECT_OF({"next", cursor_document(request, orders[order], page.next_rank)});
    if (has_overview)
        add_overview(request, db, &filter, head);
    return reply_races(request, db, &page.races, head, err);
}

static bool race_named(const struct request *request, struct db *db, int64_t *race,
                       struct error *err) {
    struct str id = request_path(request, "id");
    id_vec races = browse_races_named(db, request->arena, request->project, id);
    if (!db_check(db, err))
        return false;
    id = text_cut(id, LABEL_MAX_BYTES);
    if (races.count == 0)
        return error_set(err, ERR_NOT_FOUND, "the project has no race \"%.*s\"", STR_ARG(id));
    if (races.count > 1)
        return error_set(err, ERR_INVALID, "more than one race starts with \"%.*s\"", STR_ARG(id));
    *race = races.items[0];
    return true;
}

static bool race_get(struct request *request, struct error *err) {
    struct str pair_id = request_query(request, "pair"), run_id = request_query(request, "run");
    uint64_t pair = 0;
    if (pair_id.len > 0 && (!str_to_u64(pair_id, 10, &pair) || pair > INT64_MAX))
        return error_set(err, ERR_INVALID, "pair must be the id of one of the race's pairs");
    SCOPED(store_return) struct db *db = store_read(request->engine->store);
    int64_t race = 0, run = 0;
    if (!race_named(request, db, &race, err) ||
        (run_id.len > 0 && !run_named(request, db, run_id, &run, err)))
        return false;
    return reply_document(
        request, db, race_details_document(request_view(request, db), race, (int64_t)pair, run),
        err);
}

static bool runs_get(struct request *request, struct error *err) {
    struct run_filter filter = {.branch = request_query(request, "branch"),
                                .suite = request_query(request, "suite")};
    size_t limit = 0;
    if (!cursor_read(request, "run", &filter.below_number, err) ||
        !limit_read(request, &limit, err))
        return false;
    filter.limit = limit + 1;

    SCOPED(store_return) struct db *db = store_read(request->engine->store);
    struct view *view = request_view(request, db);
    id_vec runs = browse_runs(db, request->arena, request->project, filter);
    json_t *array = json_array();
    for (size_t i = 0; i < runs.count && i < limit; i++)
        json_array_append_new(array, run_brief_document(view, runs.items[i]));
    int64_t next =
        runs.count > limit ? browse_run(db, request->arena, runs.items[limit - 1]).number : 0;
    return reply_document(
        request, db,
        JSON_OBJECT_OF({"runs", array}, {"next", cursor_document(request, "run", next)}), err);
}

const struct route browse_routes[] = {
    {"GET", "/api/v1/projects", SCOPE_READ, .handle = projects_get},
    {"GET", PROJECT_PATH, SCOPE_READ, .handle = project_get},
    {"GET", PROJECT_PATH "/races", SCOPE_READ, .handle = races_get},
    {"GET", PROJECT_PATH "/races/{id}", SCOPE_READ, .handle = race_get},
    {"GET", PROJECT_PATH "/runs", SCOPE_READ, .handle = runs_get},
    {0},
};
