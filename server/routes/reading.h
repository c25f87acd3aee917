// What the routes for reading share.
#pragma once

#include "server/http/route.h"

// Of the project in the path (documents/documents.h).
struct view *request_view(const struct request *request, struct db *db);
// For a route that is not for SCOPE_READ alone: ERR_NOT_FOUND unless the project exists.
MUST_USE bool request_has_project(const struct request *request, struct error *err);
// The row of the run that `id` names in the request's project: a number, or "latest".
MUST_USE bool run_named(const struct request *request, struct db *db, struct str id, int64_t *run,
                        struct error *err);
// The position of the query parameter's value in `names`, which ends with NULL. It is 0 if the
// parameter is absent, and any other value is an error that lists the names.
MUST_USE bool request_choice(const struct request *request, const char *parameter,
                             const char *const *names, size_t *choice, struct error *err);
// reply_json, unless a query for the document failed.
MUST_USE bool reply_document(struct request *request, struct db *db, json_t *document,
                             struct error *err);
// Answers with race_list_write, unless a query failed. Takes the reference to `head`.
MUST_USE bool reply_races(struct request *request, struct db *db, const id_vec *races, json_t *head,
                          struct error *err);
