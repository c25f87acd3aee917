// What a token allows in its projects. Triage includes read, and admin includes all.
#pragma once

#include "common/arena.h"
#include "common/json.h"

enum scope {
    SCOPE_READ = 1,
    SCOPE_UPLOAD = 2,
    SCOPE_TRIAGE = 4,
    SCOPE_ADMIN = 8,
};

// `scopes` and those that they include.
unsigned scopes_implied(unsigned scopes);
// Adds the scopes of a list such as "read,upload".
MUST_USE bool scopes_parse(struct str list, unsigned *scopes, struct error *err);
// Their names: joined by `separator`, or as an array.
struct str scopes_text(struct arena *arena, unsigned scopes, const char *separator);
json_t *scopes_json(unsigned scopes);
