#include "server/store/tokens.h"

#include <string.h>

enum { SELECTOR_HEX_LEN = 16, SESSIONS_PER_TOKEN_MAX = 1000 };

#define SELECT_TOKENS                                                                              \
    "SELECT token.id, scopes, has_all_projects, name, person_header,"                              \
    " strftime('%Y-%m-%dT%H:%M:%SZ', created_at, 'unixepoch'),"                                    \
    " strftime('%Y-%m-%dT%H:%M:%SZ', revoked_at, 'unixepoch'), hash FROM token"

enum { HASH_COLUMN = 7 };

static struct api_token read_token(struct query *row, struct arena *arena) {
    struct api_token token = {
        .id = query_int(row, 0),
        .scopes = (unsigned)query_int(row, 1),
        .has_all_projects = query_int(row, 2),
        .name = query_str(row, 3, arena),
        .person_header = query_str(row, 4, arena),
        .created_at = query_str(row, 5, arena),
        .revoked_at = query_str(row, 6, arena),
    };
    SCOPED(query_release)
    struct query projects =
        db_query(row->db,
                 "SELECT id, name FROM token_project JOIN project ON project.id = project"
                 " WHERE token = ?1 ORDER BY name",
                 SQL_INT(token.id));
    while (query_next(&projects)) {
        VEC_PUSH(arena, &token.projects, query_int(&projects, 0));
        VEC_PUSH(arena, &token.project_names, query_str(&projects, 1, arena));
    }
    return token;
}

static struct str selector_of(struct str secret) {
    return str_slice(secret, 0, STR(TOKEN_PREFIX).len + SELECTOR_HEX_LEN);
}

bool tokens_exist(struct db *db) {
    return db_run(db, "SELECT EXISTS (SELECT 1 FROM token)");
}

void tokens_list(struct db *db, struct arena *arena, api_token_vec *tokens) {
    SCOPED(query_release) struct query rows = db_query(db, SELECT_TOKENS " ORDER BY token.id");
    while (query_next(&rows))
        VEC_PUSH(arena, tokens, read_token(&rows, arena));
}

struct str token_create(struct db *db, struct arena *arena, const struct api_token *token) {
    struct str secret = arena_format(arena, TOKEN_PREFIX "%.*s%s", SELECTOR_HEX_LEN,
                                     digest_random().hex, digest_random().hex);
    // 128 random bits need no slow hash.
    struct digest hash = digest_of(secret);
    db_run(db,
           "INSERT INTO token (name, scopes, has_all_projects, person_header, selector, hash)"
           " VALUES (?1, ?2, ?3, ?4, ?5, ?6)",
           SQL_TEXT(token->name), SQL_INT(token->scopes), SQL_INT(token->has_all_projects),
           SQL_TEXT(token->person_header), SQL_TEXT(selector_of(secret)),
           SQL_TEXT(digest_str(&hash)));
    int64_t id = db_last_id(db);
    VEC_EACH (project, &token->projects)
        db_run(db, "INSERT OR IGNORE INTO token_project VALUES (?1, ?2)", SQL_INT(id),
               SQL_INT(*project));
    db_run(db, "UPDATE token SET name = 'token ' || id WHERE name = ''");
    return secret;
}

bool token_find(struct db *db, struct arena *arena, struct str secret, struct api_token *token) {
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
    db_run(db, "DELETE FROM sign_in WHERE token = ?1", SQL_INT(id));
    db_run(db, "UPDATE token SET revoked_at = coalesce(revoked_at, unixepoch()) WHERE id = ?1",
           SQL_INT(id));
    return db_changes(db) > 0;
}

bool token_covers(const struct api_token *token, int64_t project) {
    VEC_EACH (each, &token->projects) {
        if (*each == project)
            return true;
    }
    return token->has_all_projects;
}

// The secret is always new, so a cookie that somebody planted or copied gains nothing by a sign-in.
struct digest session_create(struct db *db, int64_t token, const str_vec *earlier) {
    db_run(db,
           "DELETE FROM sign_in WHERE expires_at <= unixepoch() OR id IN (SELECT id FROM sign_in"
           " WHERE token = ?1 ORDER BY id DESC LIMIT -1 OFFSET ?2)",
           SQL_INT(token), SQL_INT(SESSIONS_PER_TOKEN_MAX - 1));
    struct digest secret = digest_random(), hash = digest_of(digest_str(&secret));
    VEC_EACH (each, earlier) {
        struct digest earlier_hash = digest_of(*each);
        db_run(db, "UPDATE OR REPLACE sign_in SET session = ?1 WHERE session = ?2",
               SQL_TEXT(digest_str(&hash)), SQL_TEXT(digest_str(&earlier_hash)));
    }
    db_run(db,
           "INSERT OR REPLACE INTO sign_in (session, token, expires_at)"
           " VALUES (?1, ?2, unixepoch() + ?3)",
           SQL_TEXT(digest_str(&hash)), SQL_INT(token), SQL_INT(SESSION_LIFETIME_S));
    return secret;
}

// The time of a look-up by hash says nothing about the secret.
bool session_find(struct db *db, struct arena *arena, struct str secret, api_token_vec *tokens) {
    struct digest hash = digest_of(secret);
    size_t count_before = tokens->count;
    SCOPED(query_release)
    struct query rows = db_query(db,
                                 SELECT_TOKENS
                                 " JOIN sign_in ON sign_in.token = token.id"
                                 " WHERE session = ?1 AND revoked_at IS NULL"
                                 " AND expires_at > unixepoch() ORDER BY sign_in.id DESC",
                                 SQL_TEXT(digest_str(&hash)));
    while (query_next(&rows))
        VEC_PUSH(arena, tokens, read_token(&rows, arena));
    return tokens->count > count_before;
}

void session_end(struct db *db, struct str secret) {
    struct digest hash = digest_of(secret);
    db_run(db, "DELETE FROM sign_in WHERE session = ?1", SQL_TEXT(digest_str(&hash)));
}
