#include "server/http/caller.h"

#include "server/http/router.h"
#include "server/store/projects.h"
#include "server/store/settings.h"

// Another scheme is not meant for this server: a proxy may have its own sign-in.
static bool find_bearer(const struct request *request, struct str *secret) {
    struct str scheme = {0};
    *secret = request_header(request, "Authorization");
    if (!str_next(secret, ' ', &scheme) || !str_equal_fold(scheme, STR("Bearer")))
        return false;
    *secret = str_trim(*secret);
    return true;
}

struct cookie_reader {
    struct exchange *exchange;
    struct db *db;
};

// A cookie that names no session here may be another server's, and is left alone.
static enum MHD_Result read_cookie(void *context, UNUSED enum MHD_ValueKind kind, const char *name,
                                   const char *value) {
    struct cookie_reader *reader = context;
    struct arena *arena = &reader->exchange->arena;
    struct caller *caller = &reader->exchange->caller;
    if (str_starts(str_from(name), STR(SESSION_COOKIE)) && digest_is_valid(str_from(value)) &&
        session_find(reader->db, arena, str_from(value), &caller->tokens)) {
        VEC_PUSH(arena, &caller->cookie_names, arena_copy(arena, str_from(name)));
        VEC_PUSH(arena, &caller->cookie_secrets, arena_copy(arena, str_from(value)));
    }
    return MHD_YES;
}

struct header_count {
    struct str name;
    size_t count;
};

static enum MHD_Result count_header(void *context, UNUSED enum MHD_ValueKind kind, const char *name,
                                    UNUSED const char *value) {
    struct header_count *counted = context;
    counted->count += str_equal_fold(str_from(name), counted->name);
    return MHD_YES;
}

static bool find_person(struct exchange *exchange, struct error *err) {
    struct caller *caller = &exchange->caller;
    const char *header = caller->person_header.ptr;
    struct header_count counted = {caller->person_header, 0};
    MHD_get_connection_values(exchange->mhd, MHD_HEADER_KIND, count_header, &counted);
    // One of two could be the browser's own.
    if (counted.count > 1)
        return error_set(err, ERR_INVALID,
                         "the header %s came twice: the proxy must replace it, not add to it",
                         header);
    caller->person =
        arena_copy(&exchange->arena, str_trim(request_header(&exchange->request, header)));
    return caller->person.len == 0 || name_check(header, caller->person, err);
}

bool token_has_scope(const struct api_token *token, unsigned scopes) {
    return scopes_implied(token->scopes) & scopes;
}

// The first that may do what is asked. Failing that, the one that best explains the refusal.
static const struct api_token *choose_token(const struct exchange *exchange) {
    const struct request *request = &exchange->request;
    const struct api_token *best = NULL;
    int best_fit = -1;
    VEC_EACH (token, &exchange->caller.tokens) {
        bool covers = request->project_name.len == 0 || token_covers(token, request->project);
        int fit = 2 * covers + token_has_scope(token, exchange->route->scopes);
        if (fit > best_fit) {
            best = token;
            best_fit = fit;
        }
    }
    return best;
}

bool caller_identify(struct exchange *exchange, struct error *err) {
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
    struct api_token bearer = {0};
    bool has_bearer = find_bearer(request, &secret);
    if (has_bearer && token_find(db, request->arena, secret, &bearer))
        VEC_PUSH(request->arena, &caller->tokens, bearer);
    caller->person_header = bearer.person_header;
    // Behind a proxy, a person can sign in for more than the proxy gives everyone.
    bool is_proxy = caller->person_header.len > 0;
    if (!has_bearer || is_proxy)
        MHD_get_connection_values(exchange->mhd, MHD_COOKIE_KIND, read_cookie,
                                  &(struct cookie_reader){exchange, db});
    caller->token = choose_token(exchange);
    if (!db_check(db, err) || (is_proxy && !find_person(exchange, err)))
        return false;
    return !has_bearer || bearer.id || exchange->route->audience == AUDIENCE_ANYONE ||
           error_set(err, ERR_UNAUTHORIZED, "the token is not valid, or has been revoked");
}
