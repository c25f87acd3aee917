#include "server/http/access.h"

#include "server/http/caller.h"
#include "server/http/cross_site.h"
#include "server/http/router.h"
#include "server/store/projects.h"

static bool is_public(const struct caller *caller, int64_t project) {
    VEC_EACH (each, &caller->public_projects) {
        if (*each == project)
            return true;
    }
    return false;
}

bool request_may_read(const struct request *request, int64_t project) {
    const struct caller *caller = &exchange_of(request)->caller;
    VEC_EACH (token, &caller->tokens) {
        if (token_covers(token, project) && token_has_scope(token, SCOPE_READ))
            return true;
    }
    return !caller->needs_token || is_public(caller, project);
}

static bool is_open_to_public(const struct exchange *exchange) {
    const struct request *request = &exchange->request;
    if (exchange->route->audience != AUDIENCE_SCOPES || exchange->route->scopes != SCOPE_READ)
        return false;
    return request->project_name.len > 0 ? is_public(&exchange->caller, request->project)
                                         : exchange->caller.public_projects.count > 0;
}

static bool refuse_project(const struct exchange *exchange, struct error *err) {
    const api_token_vec *tokens = &exchange->caller.tokens;
    const str_vec *names = &exchange->caller.token->project_names;
    const char *asked = exchange->request.project_name.ptr;
    if (tokens->count > 1)
        return error_set(err, ERR_FORBIDDEN, "none of your tokens is for the project %s", asked);
    if (names->count == 1)
        return error_set(err, ERR_FORBIDDEN, "the token is for the project %s, not for %s",
                         names->items[0].ptr, asked);
    return error_set(err, ERR_FORBIDDEN, "%s is not among the %zu projects that the token is for",
                     asked, names->count);
}

static bool is_change(const struct exchange *exchange) {
    return !str_equal(str_from(exchange->route->method), STR("GET"));
}

static bool check_token(const struct exchange *exchange, struct error *err) {
    const struct request *request = &exchange->request;
    const struct api_token *token = exchange->caller.token;
    if (is_open_to_public(exchange))
        return token || origin_check_host(exchange, err);
    if (!token)
        return error_set(err, ERR_UNAUTHORIZED,
                         "this server needs a token: send it as `Authorization: Bearer TOKEN`, or "
                         "set RACEBOOK_TOKEN");
    // The answer is the same whether or not that project exists.
    if (request->project_name.len > 0 && !token_covers(token, request->project))
        return refuse_project(exchange, err);
    if (exchange->route->audience != AUDIENCE_SOCKET &&
        !token_has_scope(token, exchange->route->scopes))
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
    if (exchange->caller.cookie_names.count > 0 && is_change(exchange) &&
        request_header(&exchange->request, "Racebook-Request").len == 0)
        return error_set(err, ERR_FORBIDDEN, "a change by cookie needs `Racebook-Request: 1`");
    return true;
}

static bool find_actor(struct exchange *exchange, struct error *err) {
    struct request *request = &exchange->request;
    const struct caller *caller = &exchange->caller;
    struct str claimed = request_header(request, "Racebook-Actor");
    if (caller->person.len > 0)
        request->actor = caller->person;
    else if (caller->person_header.len > 0 && is_change(exchange) &&
             exchange->route->audience != AUDIENCE_ANYONE)
        return error_set(err, ERR_FORBIDDEN,
                         "a change by a proxy's token must name the person in the header %s",
                         caller->person_header.ptr);
    else if (caller->token)
        request->actor = caller->token->name;
    else
        request->actor = claimed.len > 0 ? claimed : STR("local");
    return name_check("Racebook-Actor", request->actor, err);
}

bool access_admit(struct exchange *exchange, struct error *err) {
    const struct request *request = &exchange->request;
    if (!origin_check(exchange, err) || !caller_identify(exchange, err) ||
        !authorize(exchange, err) || !find_actor(exchange, err))
        return false;
    if (exchange->route->scopes == SCOPE_READ && request->project_name.len > 0 && !request->project)
        return error_set(err, ERR_NOT_FOUND, "there is no project %s: its first upload creates it",
                         request->project_name.ptr);
    return true;
}

bool access_confirm(const struct exchange *exchange, struct error *err) {
    const struct request *request = &exchange->request;
    if (!request->project || exchange->body_bytes == 0)
        return true;
    SCOPED(store_return) struct db *db = store_read(request->engine->store);
    bool is_same = project_find(db, request->project_name) == request->project;
    return db_check(db, err) &&
           (is_same ||
            error_set(err, ERR_CONFLICT, "the project %s has just been deleted or renamed",
                      request->project_name.ptr));
}
