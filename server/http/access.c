#include "server/http/access.h"

#include "server/http/cross_site.h"
#include "server/http/router.h"
#include "server/store/projects.h"
#include "server/store/settings.h"

struct str access_cookie(const struct exchange *exchange) {
    return str_from(MHD_lookup_connection_value(exchange->mhd, MHD_COOKIE_KIND, SESSION_COOKIE));
}

// Another scheme is not meant for this server: a proxy may have its own sign-in.
static bool find_bearer(const struct request *request, struct str *secret) {
    struct str scheme = {0};
    *secret = request_header(request, "Authorization");
    if (!str_next(secret, ' ', &scheme) || !str_equal_fold(scheme, STR("Bearer")))
        return false;
    *secret = str_trim(*secret);
    return true;
}

static bool identify(struct exchange *exchange, struct error *err) {
    struct request *request = &exchange->request;
    struct caller *caller = &exchange->caller;
    const struct listener *listener = exchange->listener;
    SCOPED(store_return) struct db *db = store_read(request->engine->store);
    if (request->project_name.len > 0)
        request->project = project_find(db, request->project_name);
    caller->needs_token = !listener->is_socket && (!listener->is_loopback || tokens_exist(db));
    if (!caller->needs_token)
        return db_check(db, err);

    caller->public_projects = settings_public_projects(db, request->arena);
    struct str secret = {0};
    bool has_bearer = find_bearer(request, &secret);
    if (has_bearer)
        token_find(db, request->arena, secret, &caller->token);
    else
        caller->has_cookie =
            session_find(db, request->arena, access_cookie(exchange), &caller->token);
    if (!db_check(db, err))
        return false;
    return !has_bearer || caller->token.id || exchange->route->audience == AUDIENCE_ANYONE ||
           error_set(err, ERR_UNAUTHORIZED, "the token is not valid, or has been revoked");
}

static bool is_public(const struct caller *caller, int64_t project) {
    VEC_EACH (each, &caller->public_projects) {
        if (*each == project)
            return true;
    }
    return false;
}

bool request_may_read(const struct request *request, int64_t project) {
    const struct caller *caller = &exchange_of(request)->caller;
    return !caller->needs_token || is_public(caller, project) ||
           (caller->token.project == project &&
            (scopes_implied(caller->token.scopes) & SCOPE_READ));
}

static bool is_open_to_public(const struct exchange *exchange) {
    const struct request *request = &exchange->request;
    if (exchange->route->audience != AUDIENCE_SCOPES || exchange->route->scopes != SCOPE_READ)
        return false;
    return request->project_name.len > 0 ? is_public(&exchange->caller, request->project)
                                         : exchange->caller.public_projects.count > 0;
}

static bool check_token(const struct exchange *exchange, struct error *err) {
    const struct request *request = &exchange->request;
    const struct token *token = &exchange->caller.token;
    if (is_open_to_public(exchange))
        return token->id || origin_check_host(exchange, err);
    if (!token->id)
        return error_set(err, ERR_UNAUTHORIZED,
                         "this server needs a token: send it as `Authorization: Bearer TOKEN`, or "
                         "set RACEBOOK_TOKEN");
    // The answer is the same whether or not that project exists.
    if (request->project_name.len > 0 && request->project != token->project)
        return error_set(err, ERR_FORBIDDEN, "the token is for the project %s, not for %s",
                         token->project_name.ptr, request->project_name.ptr);
    if (exchange->route->audience != AUDIENCE_SOCKET &&
        !(scopes_implied(token->scopes) & exchange->route->scopes))
        return error_set(err, ERR_FORBIDDEN, "this needs a token with the scope %s; yours has %s",
                         scopes_text(request->arena, exchange->route->scopes, " or ").ptr,
                         scopes_text(request->arena, token->scopes, ",").ptr);
    return true;
}

static bool authorize(const struct exchange *exchange, struct error *err) {
    const struct route *route = exchange->route;
    if (exchange->listener->is_socket)
        return true;
    if (!exchange->caller.needs_token && !origin_check_host(exchange, err))
        return false;
    if (route->audience == AUDIENCE_ANYONE)
        return true;
    if (exchange->caller.needs_token && !check_token(exchange, err))
        return false;
    if (route->audience == AUDIENCE_SOCKET)
        return error_set(err, ERR_FORBIDDEN, "this is served only on the data folder's socket");
    // A form cannot send this header, and a script on another site may not.
    if (exchange->caller.has_cookie && !str_equal(str_from(route->method), STR("GET")) &&
        request_header(&exchange->request, "Racebook-Request").len == 0)
        return error_set(err, ERR_FORBIDDEN, "a change by cookie needs `Racebook-Request: 1`");
    return true;
}

static bool find_actor(struct exchange *exchange, struct error *err) {
    struct request *request = &exchange->request;
    const struct token *token = &exchange->caller.token;
    struct str claimed = request_header(request, "Racebook-Actor");
    request->actor = token->id ? token->name : claimed.len > 0 ? claimed : STR("local");
    return name_check("Racebook-Actor", request->actor, err);
}

bool access_admit(struct exchange *exchange, struct error *err) {
    const struct request *request = &exchange->request;
    if (!origin_check(exchange, err) || !identify(exchange, err) || !authorize(exchange, err) ||
        !find_actor(exchange, err))
        return false;
    if (exchange->route->scopes == SCOPE_READ && request->project_name.len > 0 && !request->project)
        return error_set(err, ERR_NOT_FOUND, "there is no project %s: its first upload creates it",
                         request->project_name.ptr);
    return true;
}
