#include "server/http/url.h"

#include "common/limits.h"
#include "common/text.h"

#include <ctype.h>
#include <string.h>

enum { URL_MAX_BYTES = 2048 };

static bool is_made_of(struct str text, const char *punctuation) {
    for (size_t i = 0; i < text.len; i++) {
        unsigned char c = (unsigned char)text.ptr[i];
        if (!isalnum(c) && (c == '\0' || !strchr(punctuation, c)))
            return false;
    }
    return true;
}

struct str authority_host(struct str authority) {
    size_t colon = str_ends(authority, STR("]")) ? STR_NOWHERE : str_find_last(authority, STR(":"));
    return str_slice(authority, 0, colon);
}

bool authority_is_valid(struct str authority) {
    struct str host = authority_host(authority);
    struct str port = str_slice(authority, host.len + 1, authority.len);
    uint64_t number = 0;
    if (host.len < authority.len && (!str_to_u64(port, 10, &number) || number > UINT16_MAX))
        return false;
    if (host.len == 0 || host.len > LABEL_MAX_BYTES)
        return false;
    if (str_eat(&host, STR("[")))
        return str_eat_end(&host, STR("]")) && is_made_of(host, ":.");
    return is_made_of(host, "-._");
}

bool url_parse(struct str text, struct url *url) {
    url->is_https = str_eat(&text, STR("https://"));
    if ((!url->is_https && !str_eat(&text, STR("http://"))) || text.len > URL_MAX_BYTES)
        return false;
    size_t end = 0;
    while (end < text.len && text.ptr[end] != '/' && text.ptr[end] != '?')
        end++;
    url->authority = str_slice(text, 0, end);
    url->rest = str_slice(text, end, text.len);
    return authority_is_valid(url->authority) && is_made_of(url->rest, "-._~%/?:@!$&'()*+,;=");
}

bool url_parse_base(struct str *text, struct url *url) {
    while (str_eat_end(text, STR("/")))
        continue;
    return url_parse(*text, url) && !str_contains(url->rest, STR("?"));
}

bool url_decode(struct arena *arena, struct str encoded, struct str *text) {
    char *bytes = arena_alloc(arena, encoded.len + 1, 1);
    size_t len = 0;
    for (size_t i = 0; i < encoded.len; i++) {
        uint64_t byte = (unsigned char)encoded.ptr[i];
        if (byte == '%') {
            if (i + 2 >= encoded.len || !str_to_u64(str_slice(encoded, i + 1, i + 3), 16, &byte))
                return false;
            i += 2;
        }
        bytes[len++] = (char)byte;
    }
    *text = (struct str){bytes, len};
    return text_is_valid(*text);
}
