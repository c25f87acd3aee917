// For the commands that go through the folder's socket, so that its server stays the only writer.
#pragma once

#include "common/json.h"
#include "server/commands/arguments.h"
#include "server/http/route.h"

// `body` may be NULL. Returns NULL and fills `err` on failure.
json_t *ask_by(const struct arguments *arguments, const char *method, const char *path,
               const json_t *body, struct error *err);
// A POST of `body`, or a GET if that is NULL.
json_t *ask(const struct arguments *arguments, const char *path, const json_t *body,
            struct error *err);
// Asking would make a new data folder of a mistyped path.
MUST_USE bool has_data(const struct arguments *arguments, struct error *err);

// Leaves out a NULL value.
MUST_USE bool put_text(json_t *body, const char *key, const char *value, struct error *err);
// For a path or a query. Accepts NULL.
const char *url_encoded(const struct arguments *arguments, const char *value);
