// The JSON documents of the API, read from the store. schema/openapi.yaml describes them.
//
// A failed query is the connection's failure (store/db.h), so call db_check before using a result.
#pragma once

#include "common/json.h"
#include "server/store/db.h"

// One request's view of one project. It lives in `arena` and borrows `db`. `base_url` has no
// slash at its end.
struct view *view_create(struct arena *arena, struct db *db, int64_t project, struct str base_url);

// {"races": [race], "next": null} for these rows of the race table, in their order. A merged race
// stands for its survivor, and each race is listed once.
json_t *race_list_document(struct view *view, const id_vec *races);
