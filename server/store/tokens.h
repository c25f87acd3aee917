// Tokens, and the sessions of browsers that signed in with them. Only hashes of both are stored.
#pragma once

#include "common/digest.h"
#include "server/database/db.h"

// Every token starts so, which lets logs and secret scanners spot one.
#define TOKEN_PREFIX "rbk_"

enum { SESSION_LIFETIME_S = 30 * 24 * 60 * 60 };

struct api_token {
    int64_t id;
    unsigned scopes;
    bool has_all_projects;
    id_vec projects; // Empty if it has all.
    str_vec project_names;
    struct str name;
    struct str person_header;          // Empty unless it is a proxy's.
    struct str created_at, revoked_at; // ISO 8601; the second is empty while it is valid.
};

typedef VEC(struct api_token) api_token_vec;

// Revoked ones count too.
bool tokens_exist(struct db *db);
void tokens_list(struct db *db, struct arena *arena, api_token_vec *tokens);

// Takes the scopes, the projects' rows, the name and the header from `token`. Without a name, it is
// called "token ID". Returns the secret, which cannot be had again.
struct str token_create(struct db *db, struct arena *arena, const struct api_token *token);
// False if there is no such token, or if it is revoked.
bool token_find(struct db *db, struct arena *arena, struct str secret, struct api_token *token);
// False if there is no such token. Its sessions end with it.
bool token_revoke(struct db *db, int64_t id);

// `project` is 0 for one that does not exist yet.
bool token_covers(const struct api_token *token, int64_t project);

// Begins a session with `token` and the tokens of the `earlier` sessions, which end. Returns the
// secret for the cookie.
struct digest session_create(struct db *db, int64_t token, const str_vec *earlier);
// Adds the session's tokens that are still valid, the last to sign in first. False if it has none.
bool session_find(struct db *db, struct arena *arena, struct str secret, api_token_vec *tokens);
void session_end(struct db *db, struct str secret);
