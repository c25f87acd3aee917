#include "server/browse/list.h"
#include "server/documents/view.h"

#include "server/store/runs.h"

json_t *project_brief_document(struct view *view) {
    struct race_counts counts =
        browse_race_counts(view->db, view->arena, view->project.id, &(struct race_filter){0});
    int64_t last_run = run_last(view->db, view->project.id, STR(""));
    return JSON_OBJECT_OF(
        {"name", json_text(view->project.name)},
        {"url", json_text(arena_format(view->arena, "%.*s/races", STR_ARG(view->page_url)))},
        {"base", json_text_or_null(view->project.base)},
        {"repository_url", json_web_url(view->project.repository_url)},
        {"open_count", json_integer(counts.of[LIST_OPEN])},
        {"new_count", json_integer(counts.of[LIST_NEW])},
        {"regressed_count", json_integer(counts.of[LIST_REGRESSED])},
        {"fixed_count", json_integer(counts.of[LIST_FIXED])},
        {"ignored_count", json_integer(counts.of[LIST_IGNORED])},
        {"last_run", last_run ? run_brief_document(view, last_run) : json_null()});
}

json_t *project_document(struct view *view) {
    int64_t project = view->project.id;
    return JSON_SET(project_brief_document(view),
                    {"suites", json_texts(browse_suites(view->db, view->arena, project))},
                    {"branches", json_texts(browse_branches(view->db, view->arena, project))},
                    {"kinds", json_texts(browse_kinds(view->db, view->arena, project))},
                    {"rules", project_rules_document(view)});
}

json_t *project_rules_document(struct view *view) {
    json_t *rules = json_array();
    VEC_EACH (rule, &view->rules)
        json_array_append_new(
            rules, JSON_OBJECT_OF({"type", json_text(rule->type)}, {"name", json_text(rule->name)},
                                  {"reason", json_text_or_null(rule->reason)},
                                  {"actor", json_text_or_null(rule->actor)},
                                  {"at", json_time(rule->at)}, {"until", json_time(rule->until)}));
    return rules;
}
