#include "server/routes/reading.h"

#include "common/text.h"
#include "server/documents/documents.h"
#include "server/store/runs.h"

enum { QUOTED_MAX_BYTES = 64 };

struct view *request_view(const struct request *request, struct db *db) {
    return view_create(request->arena, db, request->project, request->base_url);
}

bool request_has_project(const struct request *request, struct error *err) {
    return request->project ||
           error_set(err, ERR_NOT_FOUND, "there is no project %s", request->project_name.ptr);
}

bool run_named(const struct request *request, struct db *db, struct str id, int64_t *run,
               struct error *err) {
    uint64_t number = 0;
    *run = 0;
    if (str_equal(id, STR("latest")))
        *run = run_last(db, request->project, STR(""));
    else if (str_to_u64(id, 10, &number) && number <= INT64_MAX)
        *run = run_by_number(db, request->project, (int64_t)number);
    if (!db_check(db, err))
        return false;
    return *run != 0 || error_set(err, ERR_NOT_FOUND, "the project has no run \"%.*s\"",
                                  STR_ARG(text_cut(id, QUOTED_MAX_BYTES)));
}

bool request_choice(const struct request *request, const char *parameter, const char *const *names,
                    size_t *choice, struct error *err) {
    struct str value = request_query(request, parameter);
    SCOPED(buffer_release) struct buffer listed = {0};
    for (*choice = 0; names[*choice]; ++*choice) {
        if (value.len == 0 || str_equal(value, str_from(names[*choice])))
            return true;
        buffer_format(&listed, "%s%s", *choice > 0 ? ", " : "", names[*choice]);
    }
    return error_set(err, ERR_INVALID, "%s must be one of %s, not \"%.*s\"", parameter, listed.ptr,
                     STR_ARG(text_cut(value, QUOTED_MAX_BYTES)));
}

bool reply_document(struct request *request, struct db *db, json_t *document, struct error *err) {
    if (db_check(db, err))
        return reply_json(request, document);
    json_decref(document);
    return false;
}

bool reply_races(struct request *request, struct db *db, const id_vec *races, json_t *head,
                 struct error *err) {
    SCOPED(buffer_release) struct buffer text = {0};
    race_list_write(&text, request_view(request, db), races, head);
    json_decref(head);
    return db_check(db, err) && reply_buffer(request, JSON_TYPE, &text);
}
