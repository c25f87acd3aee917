// Tokens, and the sessions of browsers that signed in with one. Only hashes of both are stored.
#pragma once

#include "common/digest.h"
#include "server/database/db.h"

// Every token starts so, which lets logs and secret scanners spot one.
#define TOKEN_PREFIX "rbk_"

enum { SESSION_LIFETIME_S = 30 * 24 * 60 * 60 };

struct token {
    int64_t id, project;
    unsigned scopes;
    struct str name, project_name;
    struct str created_at, revoked_at; // ISO 8601; the second is empty while it is valid.
};

typedef VEC(struct token) token_vec;

// Revoked ones count too.
bool tokens_exist(struct db *db);
void tokens_list(struct db *db, struct arena *arena, token_vec *tokens);

// Returns the secret, which cannot be had again. Without a name, it is called "token ID".
struct str token_create(struct db *db, struct arena *arena, int64_t project, unsigned scopes,
                        struct str name);
// False if there is no such token, or if it is revoked.
bool token_find(struct db *db, struct arena *arena, struct str secret, struct token *token);
// False if there is no such token. Its sessions end with it.
bool token_revoke(struct db *db, int64_t id);

// Returns the secret for the cookie.
struct digest session_create(struct db *db, int64_t token);
// False unless the session and its token are both still valid.
bool session_find(struct db *db, struct arena *arena, struct str secret, struct token *token);
void session_end(struct db *db, struct str secret);
