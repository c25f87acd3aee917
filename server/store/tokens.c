#include "server/store/tokens.h"

#include <string.h>

enum { SELECTOR_HEX_LEN = 16, SESSIONS_PER_TOKEN_MAX = 1000 };

#define SELECT_TOKENS                                                                              \
    "SELECT token.id, project, scopes, token.name, project.name,"                                  \
    " strftime('%Y-%m-%dT%H:%M:%SZ', token.created_at, 'unixepoch'),"                              \
    " strftime('%Y-%m-%dT%H:%M:%SZ', revoked_at, 'unixepoch'), token.hash"                         \
    " FROM token JOIN project ON project.id = project"

enum { HASH_COLUMN = 7 };

static struct token read_token(struct query *row, struct arena *arena) {
    return (struct token){
        .id = query_int(row, 0),
        .project = query_int(row, 1),
        .scopes = (unsigned)query_int(row, 2),
        .name = query_str(row, 3, arena),
        .project_name = query_str(row, 4, arena),
        .created_at = query_str(row, 5, arena),
        .revoked_at = query_str(row, 6, arena),
    };
}

static struct str selector_of(struct str secret) {
    return str_slice(secret, 0, STR(TOKEN_PREFIX).len + SELECTOR_HEX_LEN);
}

bool tokens_exist(struct db *db) {
    return db_run(db, "SELECT EXISTS (SELECT 1 FROM token)");
}

void tokens_list(struct db *db, struct arena *arena, token_vec *tokens) {
    SCOPED(query_release) struct query rows = db_query(db, SELECT_TOKENS " ORDER BY token.id");
    while (query_next(&rows))
        VEC_PUSH(arena, tokens, read_token(&rows, arena));
}

struct str token_create(struct db *db, struct arena *arena, int64_t project, unsigned scopes,
                        struct str name) {
    struct str secret = arena_format(arena, TOKEN_PREFIX "%.*s%s", SELECTOR_HEX_LEN,
                                     digest_random().hex, digest_random().hex);
    // 128 random bits need no slow hash.
    struct digest hash = digest_of(secret);
    db_run(db,
           "INSERT INTO token (project, name, scopes, selector, hash) VALUES (?1, ?2, ?3, ?4, ?5)",
           SQL_INT(project), SQL_TEXT(name), SQL_INT(scopes), SQL_TEXT(selector_of(secret)),
           SQL_TEXT(digest_str(&hash)));
    db_run(db, "UPDATE token SET name = 'token ' || id WHERE name = ''");
    return secret;
}

bool token_find(struct db *db, struct arena *arena, struct str secret, struct token *token) {
    SCOPED(query_release)
    struct query row = db_query(db, SELECT_TOKENS " WHERE selector = ?1 AND revoked_at IS NULL",
                                SQL_TEXT(selector_of(secret)));
    if (!query_next(&row) || query_bytes(&row, HASH_COLUMN).len != DIGEST_HEX_LEN)
        return false;
    struct digest stored = {0}, given = digest_of(secret);
    memcpy(stored.hex, query_bytes(&row, HASH_COLUMN).ptr, DIGEST_HEX_LEN);
    if (!digest_equal(&stored, &given))
        return false;
    *token = read_token(&row, arena);
    return true;
}

bool token_revoke(struct db *db, int64_t id) {
    db_run(db, "DELETE FROM session WHERE token = ?1", SQL_INT(id));
    db_run(db, "UPDATE token SET revoked_at = coalesce(revoked_at, unixepoch()) WHERE id = ?1",
           SQL_INT(id));
    return db_changes(db) > 0;
}

struct digest session_create(struct db *db, int64_t token) {
    db_run(
        db,
        "DELETE FROM session WHERE expires_at <= unixepoch() OR hash IN (SELECT hash FROM session"
        " WHERE token = ?1 ORDER BY expires_at DESC LIMIT -1 OFFSET ?2)",
        SQL_INT(token), SQL_INT(SESSIONS_PER_TOKEN_MAX - 1));
    struct digest secret = digest_random(), hash = digest_of(digest_str(&secret));
    db_run(db, "INSERT INTO session (hash, token, expires_at) VALUES (?1, ?2, unixepoch() + ?3)",
           SQL_TEXT(digest_str(&hash)), SQL_INT(token), SQL_INT(SESSION_LIFETIME_S));
    return secret;
}

// The time of a look-up by hash says nothing about the secret.
bool session_find(struct db *db, struct arena *arena, struct str secret, struct token *token) {
    struct digest hash = digest_of(secret);
    SCOPED(query_release)
    struct query row = db_query(db,
                                SELECT_TOKENS
                                " JOIN session ON session.token = token.id"
                                " WHERE session.hash = ?1 AND revoked_at IS NULL"
                                " AND expires_at > unixepoch()",
                                SQL_TEXT(digest_str(&hash)));
    if (!query_next(&row))
        return false;
    *token = read_token(&row, arena);
    return true;
}

void session_end(struct db *db, struct str secret) {
    struct digest hash = digest_of(secret);
    db_run(db, "DELETE FROM session WHERE hash = ?1", SQL_TEXT(digest_str(&hash)));
}
