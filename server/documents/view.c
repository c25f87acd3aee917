#include "server/documents/view.h"

#include "common/http_client.h"
#include "server/store/trees.h"

#include <inttypes.h>
#include <time.h>

struct view *view_create(struct arena *arena, struct db *db, int64_t project, struct str base_url) {
    struct view *view = ARENA_NEW(arena, struct view, 1);
    *view = (struct view){
        .arena = arena,
        .db = db,
        .now = time(NULL),
        .project = browse_project(db, arena, project),
        .recent_runs = browse_recent_runs(db, arena, project, RECENT_RUNS),
        .rules = browse_rules(db, arena, project),
    };
    VEC_EACH (rule, &view->rules) {
        if (str_equal(rule->type, STR("skip")))
            VEC_PUSH(arena, &view->skips, rule->name);
    }
    SCOPED(buffer_release) struct buffer url = {0};
    buffer_format(&url, "%.*s/#/projects/", STR_ARG(base_url));
    url_add_encoded(&url, view->project.name);
    view->page_url = arena_copy(arena, buffer_str(&url));
    return view;
}

struct viewed_run *view_run(struct view *view, int64_t run) {
    struct map_entry *entry = map_entry(view->arena, &view->runs, MAP_KEY(run));
    if (entry->value)
        return entry->value;
    struct viewed_run *viewed = entry->value = ARENA_NEW(view->arena, struct viewed_run, 1);
    viewed->row = browse_run(view->db, view->arena, run);
    viewed->name = arena_format(view->arena, "%" PRId64, viewed->row.number);
    SCOPED(json_release) json_t *created_at = json_time(viewed->row.created_at);
    viewed->created_at = arena_copy(view->arena, json_str(created_at));
    viewed->forge = forge_find(view->project.repository_url, &viewed->row);
    return viewed;
}

struct viewed_run *view_run_of_tree(struct view *view, int64_t tree) {
    struct map_entry *entry = map_entry(view->arena, &view->runs_of_trees, MAP_KEY(tree));
    if (!entry->value)
        entry->value = view_run(view, browse_run_of_tree(view->db, tree));
    return entry->value;
}

const struct tree *view_tree(struct view *view, int64_t tree) {
    struct map_entry *entry = map_entry(view->arena, &view->trees, MAP_KEY(tree));
    if (!entry->value)
        entry->value = (void *)tree_load(view->db, view->arena, view->project.id, tree);
    return entry->value;
}

json_t *view_run_column(struct view *view, int64_t run, enum run_column column) {
    SCOPED(arena_release) struct arena scratch = {0};
    struct error err;
    json_t *value = json_parse(browse_run_column(view->db, &scratch, run, column), &err);
    if (value)
        return value;
    err.kind = ERR_SYSTEM;
    error_prefix(&err, "reading a stored run");
    db_fail(view->db, &err);
    return json_array();
}

struct str view_module_problem(struct view *view, struct viewed_run *run, struct str module) {
    if (!run->module_problems) {
        run->module_problems = ARENA_NEW(view->arena, struct map, 1);
        SCOPED(json_release) json_t *modules = view_run_column(view, run->row.id, RUN_MODULES);
        size_t i;
        json_t *each;
        json_array_foreach (modules, i, each) {
            struct str name = str_after_last(json_get_str(each, "name"), '/');
            struct str problem = json_get_str(each, "problem");
            if (problem.len > 0)
                map_entry(view->arena, run->module_problems, name)->value =
                    (void *)arena_copy(view->arena, problem).ptr;
        }
    }
    return str_from(map_get(run->module_problems, str_after_last(module, '/')));
}

json_t *json_id(int64_t number) {
    char text[24];
    snprintf(text, sizeof(text), "%" PRId64, number);
    return json_string_nocheck(text);
}

json_t *json_count_or_null(int64_t number) {
    return number != 0 ? json_integer(number) : json_null();
}

json_t *json_time(int64_t seconds) {
    time_t moment = seconds;
    struct tm parts;
    char text[32];
    if (seconds == 0 || !gmtime_r(&moment, &parts) ||
        strftime(text, sizeof(text), "%Y-%m-%dT%H:%M:%SZ", &parts) == 0)
        return json_null();
    return json_string_nocheck(text);
}
