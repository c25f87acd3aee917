#include "common/url.h"

#include "common/arena.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <stdio.h>
#include <string.h>

bool url_read(struct str text, struct url *url) {
    struct str rest = text;
    *url = (struct url){.is_https = str_eat(&rest, STR("https://"))};
    bool is_valid = url->is_https || str_eat(&rest, STR("http://"));
    for (size_t i = 0; i < text.len; i++)
        is_valid &= (unsigned char)text.ptr[i] > ' ' && text.ptr[i] != '\\';
    if (!is_valid)
        return false;
    SCOPED(arena_release) struct arena scratch = {0};
    url->authority = str_slice(rest, 0, strcspn(arena_copy(&scratch, rest).ptr, "/?#"));
    url->rest = str_slice(rest, url->authority.len, rest.len);
    url->has_credentials = str_contains(url->authority, STR("@"));
    CURLU *parsed = allocated(curl_url());
    char *host = NULL;
    is_valid =
        url->authority.len > 0 &&
        curl_url_set(parsed, CURLUPART_URL, arena_copy(&scratch, text).ptr, 0) == CURLUE_OK &&
        curl_url_get(parsed, CURLUPART_HOST, &host, 0) == CURLUE_OK &&
        snprintf(url->host, sizeof(url->host), "%s", host) <= LABEL_MAX_BYTES;
    curl_free(host);
    curl_url_cleanup(parsed);
    struct in_addr address;
    url->is_loopback =
        strcasecmp(url->host, "localhost") == 0 || strcmp(url->host, "[::1]") == 0 ||
        (inet_pton(AF_INET, url->host, &address) == 1 && ntohl(address.s_addr) >> 24 == 127);
    return is_valid;
}
