// What a handler can ask about its request (route.h).
#include "server/http/exchange.h"

static struct str parameter(const struct map *parameters, const char *name) {
    const struct str *value = map_get(parameters, str_from(name));
    return value ? *value : STR("");
}

struct str request_path(const struct request *request, const char *name) {
    return parameter(&exchange_of(request)->path, name);
}

struct str request_query(const struct request *request, const char *name) {
    return parameter(&exchange_of(request)->query, name);
}

bool request_flag(const struct request *request, const char *name, bool *value, struct error *err) {
    struct str text = request_query(request, name);
    *value = str_equal(text, STR("1")) || str_equal(text, STR("true"));
    return *value || text.len == 0 || str_equal(text, STR("0")) || str_equal(text, STR("false")) ||
           error_set(err, ERR_INVALID, "`%s` must be 1, true, 0 or false", name);
}

struct str request_header(const struct request *request, const char *name) {
    const char *value =
        MHD_lookup_connection_value(exchange_of(request)->mhd, MHD_HEADER_KIND, name);
    return str_from(value ? value : "");
}
