// Signing in for the web view. The cookie is a secret of its own, so a browser never keeps a token.
#include "common/json_fields.h"
#include "server/http/access.h"
#include "server/http/cross_site.h"

enum { SIGN_IN_MAX_BYTES = 1024 };

static bool reply_session(struct request *request) {
    const struct caller *caller = &exchange_of(request)->caller;
    unsigned scopes = scopes_implied(caller->needs_token ? caller->token.scopes : SCOPE_ADMIN);
    bool is_stranger = caller->needs_token && !caller->token.id;
    return reply_json(
        request,
        JSON_OBJECT_OF({"required", json_boolean(caller->needs_token)},
                       {"signed_in", json_boolean(caller->token.id != 0)},
                       {"name", json_text_or_null(caller->token.name)},
                       {"project", json_text_or_null(caller->token.project_name)},
                       {"scopes", scopes_json(scopes)},
                       {"version", is_stranger ? json_null() : json_string(RACEBOOK_VERSION)}));
}

// Without a Path the cookie covers the folder of this route, under whatever prefix a proxy adds.
static bool reply_with_cookie(struct request *request, const char *value, int lifetime_s) {
    struct str cookie =
        arena_format(request->arena, SESSION_COOKIE "=%s; Max-Age=%d; HttpOnly; SameSite=Strict%s",
                     value, lifetime_s, origin_is_https(exchange_of(request)) ? "; Secure" : "");
    reply_session(request);
    reply_header(request, "Set-Cookie", cookie.ptr);
    return true;
}

static bool session_get(struct request *request, UNUSED struct error *err) {
    return reply_session(request);
}

static bool find_token(struct request *request, struct token *token, struct error *err) {
    SCOPED(store_return) struct db *db = store_read(request->engine->store);
    bool is_valid =
        token_find(db, request->arena, str_trim(json_get_str(request->json, "token")), token);
    return db_check(db, err) &&
           (is_valid ||
            error_set(err, ERR_UNAUTHORIZED, "the token is not valid, or has been revoked"));
}

static bool session_post(struct request *request, struct error *err) {
    struct token *token = &exchange_of(request)->caller.token;
    if (!find_token(request, token, err))
        return false;
    if (!(scopes_implied(token->scopes) & SCOPE_READ))
        return error_set(err, ERR_FORBIDDEN, "this token can only upload, so it cannot sign in");
    SCOPED(store_return) struct db *db = store_write(request->engine->store);
    struct digest secret = session_create(db, token->id);
    return store_commit(db, err) && reply_with_cookie(request, secret.hex, SESSION_LIFETIME_S);
}

static bool session_delete(struct request *request, struct error *err) {
    struct exchange *exchange = exchange_of(request);
    if (exchange->caller.has_cookie) {
        SCOPED(store_return) struct db *db = store_write(request->engine->store);
        session_end(db, access_cookie(exchange));
        if (!store_commit(db, err))
            return false;
        exchange->caller.token = (struct token){0};
    }
    return reply_with_cookie(request, "", 0);
}

const struct route session_routes[] = {
    {"GET", "/api/v1/session", .audience = AUDIENCE_ANYONE, .handle = session_get},
    {"POST", "/api/v1/session", .body_max_bytes = SIGN_IN_MAX_BYTES, .audience = AUDIENCE_ANYONE,
     .handle = session_post},
    {"DELETE", "/api/v1/session", .audience = AUDIENCE_ANYONE, .handle = session_delete},
    {0},
};
