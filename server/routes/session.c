// Signing in for the web view. The cookie is a secret of its own, so a browser never keeps a token.
#include "common/json_fields.h"
#include "server/documents/view.h"
#include "server/http/caller.h"
#include "server/http/cross_site.h"

enum { SIGN_IN_MAX_BYTES = 1024, COOKIE_SUFFIX_LEN = 8 };

static json_t *tokens_document(const api_token_vec *tokens) {
    json_t *list = json_array();
    VEC_EACH (token, tokens)
        json_array_append_new(
            list, JSON_OBJECT_OF({"id", json_id(token->id)}, {"name", json_text(token->name)},
                                 {"projects", json_texts(token->project_names)},
                                 {"all_projects", json_boolean(token->has_all_projects)},
                                 {"scopes", scopes_json(scopes_implied(token->scopes))},
                                 {"is_proxy", json_boolean(token->person_header.len > 0)}));
    return list;
}

static bool reply_session(struct request *request) {
    const struct caller *caller = &exchange_of(request)->caller;
    bool is_signed_in = caller->tokens.count > 0;
    struct api_token first = is_signed_in ? caller->tokens.items[0] : (struct api_token){0};
    struct str project = first.project_names.count > 0 ? first.project_names.items[0] : STR("");
    bool is_stranger = caller->needs_token && !is_signed_in;
    return reply_json(
        request,
        JSON_OBJECT_OF(
            {"required", json_boolean(caller->needs_token)},
            {"signed_in", json_boolean(is_signed_in)},
            {"name", json_text_or_null(caller->person.len > 0 ? caller->person : first.name)},
            {"project", json_text_or_null(project)},
            {"scopes",
             scopes_json(scopes_implied(caller->needs_token ? first.scopes : SCOPE_ADMIN))},
            {"version", is_stranger ? json_null() : json_string(RACEBOOK_VERSION)},
            {"tokens", is_signed_in ? tokens_document(&caller->tokens) : NULL}));
}

// Without a Path the cookie covers the folder of this route, under whatever prefix a proxy adds.
static void set_cookie(struct request *request, struct str name, const char *value,
                       int lifetime_s) {
    struct str cookie =
        arena_format(request->arena, "%s=%s; Max-Age=%d; HttpOnly; SameSite=Strict%s", name.ptr,
                     value, lifetime_s, origin_is_https(exchange_of(request)) ? "; Secure" : "");
    reply_header(request, "Set-Cookie", cookie.ptr);
}

static void clear_cookies(struct request *request, size_t first) {
    const str_vec *names = &exchange_of(request)->caller.cookie_names;
    for (size_t i = first; i < names->count; i++)
        set_cookie(request, names->items[i], "", 0);
}

// A proxy's token stays, as the proxy sends it with each request.
static void forget_session_tokens(struct caller *caller) {
    caller->tokens.count = caller->person_header.len > 0;
}

static bool session_get(struct request *request, UNUSED struct error *err) {
    return reply_session(request);
}

static bool find_token(struct request *request, struct api_token *token, struct error *err) {
    SCOPED(store_return) struct db *db = store_read(request->engine->store);
    bool is_valid =
        token_find(db, request->arena, str_trim(json_get_str(request->json, "token")), token);
    return db_check(db, err) &&
           (is_valid ||
            error_set(err, ERR_UNAUTHORIZED, "the token is not valid, or has been revoked"));
}

static bool session_post(struct request *request, struct error *err) {
    struct caller *caller = &exchange_of(request)->caller;
    struct api_token *token = ARENA_NEW(request->arena, struct api_token, 1);
    if (!find_token(request, token, err))
        return false;
    caller->token = token;
    if (!token_has_scope(token, SCOPE_READ))
        return error_set(err, ERR_FORBIDDEN, "this token can only upload, so it cannot sign in");
    if (token->person_header.len > 0)
        return error_set(err, ERR_FORBIDDEN, "this token is a proxy's, so it cannot sign in");
    SCOPED(store_return) struct db *db = store_write(request->engine->store);
    struct digest secret = session_create(db, token->id, &caller->cookie_secrets);
    forget_session_tokens(caller);
    session_find(db, request->arena, digest_str(&secret), &caller->tokens);
    if (!store_commit(db, err))
        return false;
    struct str name = caller->cookie_names.count > 0
                          ? caller->cookie_names.items[0]
                          : arena_format(request->arena, SESSION_COOKIE "_%.*s", COOKIE_SUFFIX_LEN,
                                         digest_random().hex);
    reply_session(request);
    set_cookie(request, name, secret.hex, SESSION_LIFETIME_S);
    clear_cookies(request, 1);
    return true;
}

static bool session_delete(struct request *request, struct error *err) {
    struct caller *caller = &exchange_of(request)->caller;
    if (caller->cookie_secrets.count > 0) {
        SCOPED(store_return) struct db *db = store_write(request->engine->store);
        VEC_EACH (secret, &caller->cookie_secrets)
            session_end(db, *secret);
        if (!store_commit(db, err))
            return false;
        forget_session_tokens(caller);
    }
    reply_session(request);
    clear_cookies(request, 0);
    return true;
}

const struct route session_routes[] = {
    {"GET", "/api/v1/session", .audience = AUDIENCE_ANYONE, .handle = session_get},
    {"POST", "/api/v1/session", .body_max_bytes = SIGN_IN_MAX_BYTES, .audience = AUDIENCE_ANYONE,
     .handle = session_post},
    {"DELETE", "/api/v1/session", .audience = AUDIENCE_ANYONE, .handle = session_delete},
    {0},
};
