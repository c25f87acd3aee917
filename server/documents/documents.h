// The JSON documents of the API, read from the store. schema/openapi.yaml describes them.
//
// The caller releases each document. A failed query is the connection's failure (database/db.h), so
// call db_check before using one.
#pragma once

#include "common/json.h"
#include "server/database/db.h"

// One request's view of one project. It lives in `arena` and borrows `db`. `base_url` has no
// slash at its end.
struct view *view_create(struct arena *arena, struct db *db, int64_t project, struct str base_url);

// As the list of projects has it.
json_t *project_brief_document(struct view *view);
json_t *project_document(struct view *view);
// The array of its `skip` and `inside` rules.
json_t *project_rules_document(struct view *view);

// `row` is in the run table. documents/run.h has the whole run.
json_t *run_brief_document(struct view *view, int64_t row);
// The array of the runs that a race's "recent" counts the reports of.
json_t *recent_runs_document(struct view *view);

// {"races": [race], "next": null} for these rows of the race table, in their order. A merged race
// stands for its survivor, and each race is listed once.
json_t *race_list_document(struct view *view, const id_vec *races);
// The same as text, with `head`'s fields, of which there is at least one. It holds one race's
// values at a time, so use it for a list that can be long. The races come last, so that the client
// can do the same.
void race_list_write(struct buffer *out, struct view *view, const id_vec *races,
                     const json_t *head);

// A race with its details. `pair` picks the report to show, and `run` shows the race as that run
// had it. Each is a row, and counts for nothing if it is 0 or has no report of the race.
json_t *race_details_document(struct view *view, int64_t row, int64_t pair, int64_t run);

// {"text", "warnings"}: a ThreadSanitizer suppression file for what the project ignores.
json_t *suppressions_document(struct view *view);
