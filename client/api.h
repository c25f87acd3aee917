// Calls to the server: the named one, or that of the local data, which the first call starts.
// Failures that may pass are retried briefly. A refusal has the server's message and kind.
#pragma once

#include "common/arena.h"
#include "common/json.h"

struct api;

// Calls `path`, which is encoded already, and gives the answer. A path that starts with a slash is
// below the server's address; any other is below the project's, as "races/12" is. `body` may be
// NULL. Returns NULL and fills `err` on failure.
json_t *api_json(struct api *api, const char *method, const char *path, const json_t *body,
                 struct error *err);
// The details of the race that a user called `id`.
json_t *api_race(struct api *api, struct str id, struct error *err);
