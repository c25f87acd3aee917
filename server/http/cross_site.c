#include "server/http/cross_site.h"

#include "server/http/address.h"
#include "server/http/url.h"

#include <arpa/inet.h>

static bool header_is(const struct exchange *exchange, const char *name, const char *value) {
    return str_equal(request_header(&exchange->request, name), str_from(value));
}

static bool public_url(const struct exchange *exchange, struct url *url) {
    return url_parse(exchange->listener->server->settings.public_url, url);
}

static bool is_own_origin(const struct exchange *exchange, struct str text) {
    struct url origin = {0}, public = {0};
    if (!url_parse(text, &origin) || origin.rest.len > 0)
        return false;
    if (public_url(exchange, &public) && str_equal_fold(origin.authority, public.authority))
        return origin.is_https == public.is_https;
    return str_equal_fold(origin.authority, request_header(&exchange->request, "Host"));
}

bool origin_check(const struct exchange *exchange, struct error *err) {
    struct str host = request_header(&exchange->request, "Host");
    if (host.len > 0 && !url_parse_authority(exchange->request.arena, host, &(struct url){0}))
        return error_set(err, ERR_INVALID, "the Host header is not a host");
    struct str origin = request_header(&exchange->request, "Origin");
    bool is_link = str_equal(exchange->method, STR("GET")) &&
                   header_is(exchange, "Sec-Fetch-Dest", "document");
    // No page can forge this header, and it holds even where a proxy has rewritten Host.
    if (header_is(exchange, "Sec-Fetch-Site", "same-origin"))
        return true;
    bool is_foreign = header_is(exchange, "Sec-Fetch-Site", "cross-site") ||
                      header_is(exchange, "Sec-Fetch-Site", "same-site");
    if ((is_foreign && !is_link) || (origin.len > 0 && !is_own_origin(exchange, origin)))
        return error_set(err, ERR_FORBIDDEN,
                         "requests from other sites are refused; a server behind a proxy needs "
                         "--public-url");
    return true;
}

bool origin_check_host(const struct exchange *exchange, struct error *err) {
    struct str header = request_header(&exchange->request, "Host");
    struct url given = {0}, public = {0}, own = {0};
    bool is_valid = url_parse_authority(exchange->request.arena, header, &given);
    struct str host = is_valid ? str_from(given.host) : header;
    url_parse(http_server_url(exchange->listener->server), &own);
    // A browser always sends a Host, and an address in it cannot be rebound.
    if (host.len == 0 || str_starts(host, STR("[")) ||
        inet_pton(AF_INET, given.host, &(struct in_addr){0}) == 1 ||
        str_equal_fold(host, STR("localhost")) || str_equal_fold(host, str_from(own.host)) ||
        (public_url(exchange, &public) && str_equal_fold(host, str_from(public.host))))
        return true;
    return error_set(err, ERR_FORBIDDEN,
                     "the host name %.*s is not this server's; if it should be, start the server "
                     "with --public-url",
                     STR_ARG(host));
}

bool origin_is_https(const struct exchange *exchange) {
    struct str origin = request_header(&exchange->request, "Origin");
    struct url url = {0};
    return (origin.len > 0 ? url_parse(origin, &url) : public_url(exchange, &url)) && url.is_https;
}
