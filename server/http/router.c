#include "server/http/router.h"

#include "common/label.h"
#include "common/limits.h"
#include "common/text.h"
#include "server/http/url.h"

#define API_PREFIX STR("/api/")

struct parameter {
    struct str name, encoded;
};

typedef VEC(struct parameter) parameter_vec;

bool name_check(const char *what, struct str name, struct error *err) {
    if (name.len == 0)
        return error_set(err, ERR_INVALID, "%s is empty", what);
    // UTF-8 writes the second range of control characters as C2 80 to C2 9F.
    for (size_t i = 1; i < name.len; i++) {
        if (name.ptr[i - 1] == '\xc2' && (unsigned char)name.ptr[i] < 0xa0)
            return error_set(err, ERR_INVALID, "%s holds a control character", what);
    }
    return label_check(what, name, err);
}

static bool path_matches(struct arena *arena, struct str pattern, struct str path,
                         parameter_vec *parameters) {
    parameters->count = 0;
    // This keeps the route of the static files from answering for the API.
    if (str_starts(pattern, API_PREFIX) != str_starts(path, API_PREFIX))
        return false;
    struct str name = {0}, literal = {0};
    while (str_next(&pattern, '{', &literal)) {
        if (!str_eat(&path, literal))
            return false;
        if (!str_next(&pattern, '}', &name))
            break;
        bool takes_rest = str_eat_end(&name, STR("..."));
        struct str value = takes_rest ? path : str_slice(path, 0, str_find(path, STR("/")));
        if (value.len == 0 && !takes_rest)
            return false;
        VEC_PUSH(arena, parameters, (struct parameter){name, value});
        path = str_slice(path, value.len, path.len);
    }
    return path.len == 0;
}

static bool add_parameter(struct arena *arena, struct map *map, struct parameter parameter,
                          struct error *err) {
    struct str *value = ARENA_NEW(arena, struct str, 1);
    if (!url_decode(arena, parameter.encoded, value))
        return error_set(err, ERR_INVALID, "`%.*s` in the URL is not percent-encoded UTF-8 text",
                         STR_ARG(text_cut(parameter.name, LABEL_MAX_BYTES)));
    struct map_entry *entry = map_entry(arena, map, parameter.name);
    if (entry->value)
        return error_set(err, ERR_INVALID, "`%.*s` is in the query twice",
                         STR_ARG(text_cut(parameter.name, LABEL_MAX_BYTES)));
    entry->value = value;
    return true;
}

struct query_reader {
    struct exchange *exchange;
    struct error *err;
    bool ok;
};

static enum MHD_Result read_argument(void *context, UNUSED enum MHD_ValueKind kind,
                                     const char *name, const char *value) {
    struct query_reader *reader = context;
    struct exchange *exchange = reader->exchange;
    struct parameter parameter = {.encoded = str_from(value)};
    if (!url_decode(&exchange->arena, str_from(name), &parameter.name))
        reader->ok = error_set(reader->err, ERR_INVALID,
                               "a name in the query is not percent-encoded UTF-8 text");
    else if (parameter.name.len > 0)
        reader->ok = add_parameter(&exchange->arena, &exchange->query, parameter, reader->err);
    return reader->ok ? MHD_YES : MHD_NO;
}

static bool read_parameters(struct exchange *exchange, const parameter_vec *parameters,
                            struct error *err) {
    VEC_EACH (parameter, parameters) {
        if (!add_parameter(&exchange->arena, &exchange->path, *parameter, err))
            return false;
    }
    struct str project = request_path(&exchange->request, "project");
    if (project.len > 0 && !name_check("a project's name", project, err))
        return false;
    exchange->request.project_name = project;
    struct query_reader reader = {exchange, err, true};
    MHD_get_connection_values(exchange->mhd, MHD_GET_ARGUMENT_KIND, read_argument, &reader);
    return reader.ok;
}

// A proxy may pass the public URL's path on or strip it.
static struct str path_within_server(const struct exchange *exchange) {
    struct str path = exchange->target, rest = path;
    struct url public = {0};
    bool has_prefix = !str_starts(path, STR("/api/v1/")) &&
                      url_parse(exchange->listener->server->settings.public_url, &public) &&
                      str_eat(&rest, public.rest) && str_starts(rest, STR("/"));
    return has_prefix ? rest : path;
}

bool router_find(struct exchange *exchange, struct error *err) {
    struct str path = path_within_server(exchange);
    struct str method = str_equal(exchange->method, STR("HEAD")) ? STR("GET") : exchange->method;
    struct str allowed = STR("");
    parameter_vec parameters = {0};
    for (const struct route *const *table = exchange->listener->server->settings.route_tables;
         *table; table++) {
        for (const struct route *route = *table; route->method; route++) {
            if (!path_matches(&exchange->arena, str_from(route->path), path, &parameters))
                continue;
            if (str_equal(method, str_from(route->method))) {
                exchange->route = route;
                return read_parameters(exchange, &parameters, err);
            }
            if (!str_contains(allowed, str_from(route->method)))
                allowed = arena_format(&exchange->arena, "%s%s%s", allowed.ptr,
                                       allowed.len > 0 ? ", " : "", route->method);
        }
    }
    exchange->allowed_methods = allowed;
    if (allowed.len > 0)
        return error_set(err, ERR_INVALID, "this path takes only %s", allowed.ptr);
    return error_set(err, ERR_NOT_FOUND, "there is no such route");
}
