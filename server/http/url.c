#include "server/http/url.h"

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

bool url_parse(struct str text, struct url *url) {
    return url_read(text, url) && text.len <= URL_MAX_BYTES &&
           is_made_of(url->authority, "-._:[]") && !str_ends(url->authority, STR(":")) &&
           is_made_of(url->rest, "-._~%/?:@!$&'()*+,;=");
}

bool url_parse_authority(struct arena *arena, struct str authority, struct url *url) {
    return url_parse(arena_format(arena, "http://%.*s", STR_ARG(authority)), url) &&
           url->rest.len == 0;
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
